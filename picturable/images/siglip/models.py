"""The makers' files of each SigLIP model, at a pinned revision."""

from typing import NamedTuple

from PIL.Image import Resampling

from picturable.images.siglip.downloads import Part

WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


class Model(NamedTuple):
    repository: str
    revision: str
    resampling: Resampling
    padding: int
    """The id of the token that fills a text up."""
    header: Part
    """The start of the weights' file, which says where each tensor lies."""
    vision: Part
    text: Part
    tokenizer: Part


SIGLIP = Model(
    "google/siglip-base-patch16-224",
    "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
    Resampling.BICUBIC,
    padding=1,
    header=Part(
        WEIGHTS, 0, 48_440, "e5616e023b256b912f3fd3fb2bf6f62aba5edabd74f333f57e315b6af47aba05"
    ),
    vision=Part(
        WEIGHTS,
        441_135_424,
        812_672_320,
        "89850951e5b57d1446b847d41cc1bbb5290aa0cf75d58d6df26b9ad3245cb632",
    ),
    text=Part(
        WEIGHTS,
        48_448,
        441_135_424,
        "9b4c6dbb7c7c8ab334bcfef5512c41fa61e9a02b088a650d848d15a432094244",
    ),
    tokenizer=Part(
        TOKENIZER, 0, 2_399_357, "c6e405cb7c670d56636a9402c81023a55bc6c3c53d89cf02b92f5c5005bfe920"
    ),
)
SIGLIP_2 = Model(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    Resampling.BILINEAR,
    padding=0,
    header=Part(
        WEIGHTS, 0, 49_024, "167617e55db5fb474d2078c2644c8cf53bc326a7a79b738054dd1f6acdd00777"
    ),
    vision=Part(
        WEIGHTS,
        1_129_264_008,
        1_500_800_904,
        "18961e504f32bb65c0c1bb0ae3d0b23b7b2d587c733644d3df1be655b4a52fb5",
    ),
    text=Part(
        WEIGHTS,
        49_032,
        1_129_264_008,
        "3603bc231e76de98d0788015815ef63dc1e893dea80c742c1b8e5e7565a5ff5a",
    ),
    tokenizer=Part(
        TOKENIZER, 0, 34_363_039, "cb9140fae3ac5122c972d37adf83e1248471a38147ad76f8215c8872c6fd8322"
    ),
)

from ninja import Router

from annotation.api import campaigns, practice, work

router = Router()
router.add_router("", work.router)
router.add_router("", practice.router)
router.add_router("", campaigns.router)

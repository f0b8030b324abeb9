from ninja import Router

from annotation.api import campaigns, work

router = Router()
router.add_router("", work.router)
router.add_router("", campaigns.router)

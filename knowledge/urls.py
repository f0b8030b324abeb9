from django.urls import path

from knowledge import views

urlpatterns = [
    path("knowledge/", views.knowledge_page, name="knowledge"),
    path("knowledge/wikipedia/", views.add_wikipedia, name="add-wikipedia"),
    path("knowledge/flickr/", views.add_flickr, name="add-flickr"),
    path("knowledge/<int:pk>/delete/", views.delete_knowledge, name="delete-knowledge"),
]

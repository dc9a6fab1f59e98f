"""`benchwright serve`: the pages, the webhook and the deployments of one project."""

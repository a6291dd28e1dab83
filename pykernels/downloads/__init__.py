"""Files from the web, which the browser keeps between visits."""

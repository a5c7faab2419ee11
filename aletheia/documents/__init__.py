"""The one reader of Markdown documents. Nothing here judges what a document says."""

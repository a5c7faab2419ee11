"""The one reader of Markdown documents. Nothing here judges what a document says.

`markdown.parse` cuts a text into the passages of a `document`, and `statements` gives each passage
that can be judged an id that follows its words.
"""

"""Reading text: encodings, Markdown, the table of formats, and statements."""

"""What a framework ships."""

"""The body's signals: their quality, and what can be measured from them with no model."""

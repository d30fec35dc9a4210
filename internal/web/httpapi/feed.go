package httpapi

// A FeedPage is one part of a feed, which may have more by the time that it is read again.
type FeedPage[Item any] struct {
	Page[Item]
	// ResumeCursor stands after the page, even the last.
	ResumeCursor string `json:"resume_cursor"`
}

// NewFeedPage returns the page that ends at a cursor.
func NewFeedPage[Item any](items []Item, cursor string, more bool) FeedPage[Item] {
	next := ""
	if more {
		next = cursor
	}
	return FeedPage[Item]{NewPage(items, next), cursor}
}

// A ClickPage is one part of the feed of clicks.
type ClickPage[Click any] struct {
	FeedPage[Click]
	// Gap says that the log has dropped clicks since the page before.
	Gap bool `json:"gap"`
}

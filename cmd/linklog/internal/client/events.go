package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"linklog/internal/web/httpapi"
)

// Events returns a page of the event feed. Its events stay as they came, since a newer server has more types.
func (c *Client) Events(ctx context.Context, query url.Values) (page httpapi.FeedPage[json.RawMessage], err error) {
	err = c.do(ctx, call{method: http.MethodGet, path: "/v1/events", query: query}, nil, &page)
	return page, err
}

package commands

import (
	"context"
	"time"

	"linklog/events"
	"linklog/internal/core/access"
)

// AdmitVisit uses up one of a link's visits, or reports that none is left. The log's order decides, so the limit is
// exact across nodes. After an error nobody may be let through, though a visit may have been used.
func (h *Handler) AdmitVisit(ctx context.Context, link *events.Link) (admitted bool, err error) {
	stream := link.ID().VisitsStream()
	waiting, cancel := context.WithTimeout(ctx, h.config.Timeout)
	defer cancel()
	leave, err := h.visitors.Acquire(waiting, string(stream), 1)
	if err != nil {
		return false, h.end(ctx, "", queueTooLong(err))
	}
	defer leave()
	// The limit may have been reached during the wait. A count only grows, so the cache can turn
	// the rest of a crowd away. If each asked the stores in turn, the last would time out.
	if left, err := access.VisitsLeft(h.config.States, link, time.Now()); err != nil || left == 0 {
		return false, h.end(ctx, "", err)
	}
	outcome, err := h.execute(ctx, access.Anonymous(), stream, func(s events.State) (events.Data, error) {
		if link.VisitsLeft(s.Visits) == 0 {
			return nil, nil
		}
		return events.VisitAdmitted{}, nil
	})
	return outcome.appended != "", err
}

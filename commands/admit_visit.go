package commands

import (
	"context"

	"linklog/events"
	"linklog/internal/core/access"
)

// AdmitVisit uses up one of a link's visits, or reports that none is left. The log's order decides, so the limit is
// exact across nodes. After an error nobody may be let through, though a visit may have been used.
func (h *Handler) AdmitVisit(ctx context.Context, link *events.Link) (admitted bool, err error) {
	outcome, err := h.execute(ctx, access.Anonymous(), link.ID().VisitsStream(), func(s events.State) (events.Data, error) {
		if link.VisitsLeft(s.Visits) == 0 {
			return nil, errNeverAgain // a count only grows
		}
		return events.VisitAdmitted{}, nil
	})
	return outcome.appended != "", err
}

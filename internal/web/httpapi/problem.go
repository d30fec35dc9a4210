package httpapi

import (
	"errors"
	"fmt"
	"log/slog"
	"math"
	"net/http"
	"strconv"

	"github.com/labstack/echo/v4"

	"linklog/internal/core/problem"
)

var statusOfKind = map[problem.Kind]int{
	problem.Malformed:       http.StatusBadRequest,
	problem.TooLarge:        http.StatusRequestEntityTooLarge,
	problem.Invalid:         http.StatusUnprocessableEntity,
	problem.Unauthenticated: http.StatusUnauthorized,
	problem.Forbidden:       http.StatusForbidden,
	problem.NotFound:        http.StatusNotFound,
	problem.Conflict:        http.StatusConflict,
	problem.Stale:           http.StatusPreconditionFailed,
	problem.RateLimited:     http.StatusTooManyRequests,
	problem.Unavailable:     http.StatusServiceUnavailable,
	problem.Unknown:         http.StatusServiceUnavailable,
}

// A Problem is an RFC 9457 problem document.
type Problem struct {
	Type   string `json:"type"`
	Title  string `json:"title"`
	Status int    `json:"status"`
	Code   string `json:"code"`
	Detail string `json:"detail"`
	Field  string `json:"field,omitempty"`
	// RetryAfter is in seconds.
	RetryAfter int    `json:"retry_after,omitempty"`
	RequestID  string `json:"request_id,omitempty"`
}

// ProblemOf words an error for the caller.
func ProblemOf(err error) Problem {
	p := describe(err)
	p.Type, p.Title = "about:blank", http.StatusText(p.Status)
	return p
}

// NewProblem is [ProblemOf] with the request's id. It logs what only the operator should see.
func NewProblem(c echo.Context, err error) Problem {
	p := ProblemOf(err)
	p.RequestID = RequestID(c)
	if p.Status >= http.StatusInternalServerError && !routine(c, err) {
		slog.Log(c.Request().Context(), levelOf(err), "request failed", "request_id", p.RequestID, "method", c.Request().Method, "route", c.Path(), "error", err)
	}
	return p
}

// routine reports whether a failure is no news: its caller has left, it was shed, or it is a probe's answer, as in every drain.
func routine(c echo.Context, err error) bool {
	shed := errors.Is(err, errTooManyWrites) || errors.Is(err, errNoMemory)
	return c.Request().Context().Err() != nil || shed || c.Path() == "/readyz"
}

// levelOf is lower for a refusal behind which nothing has failed, such as that of a view that is catching up.
func levelOf(err error) slog.Level {
	if known, ok := errors.AsType[*problem.Error](err); ok && known.Kind == problem.Unavailable && known.Cause == nil {
		return slog.LevelWarn
	}
	return slog.LevelError
}

func describe(err error) Problem {
	if known, ok := errors.AsType[*problem.Error](err); ok {
		return Problem{
			Status: statusOfKind[known.Kind], Code: known.Code, Detail: known.Detail, Field: known.Field,
			RetryAfter: int(math.Ceil(known.RetryAfter.Seconds())),
		}
	}
	switch {
	case errors.Is(err, echo.ErrNotFound):
		return Problem{Status: http.StatusNotFound, Code: "no_such_route", Detail: "this node has no such route; /v1/openapi.json lists them all"}
	case errors.Is(err, echo.ErrMethodNotAllowed):
		return Problem{Status: http.StatusMethodNotAllowed, Code: "method_not_allowed", Detail: "use one of the methods in the Allow header"}
	}
	return Problem{Status: http.StatusInternalServerError, Code: "internal", Detail: "the server failed; its log has the cause, under this request's id"}
}

func (s *Server) writeProblem(err error, c echo.Context) {
	if errors.Is(err, echo.ErrNotFound) && strayVisitor(c) {
		_ = s.guideVisitor(c) // which fails only if the visitor has left
		return
	}
	p := NewProblem(c, err)
	if c.Response().Committed {
		// Breaking the connection is the only way left to say that the body is not whole.
		panic(http.ErrAbortHandler)
	}
	c.Response().Header().Del(echo.HeaderContentDisposition)
	p.SetHeaders(c.Response().Header().Set)
	_ = c.JSON(p.Status, p) // which fails only if the caller has left
}

// SetHeaders makes an answer's headers those of the problem document.
func (p Problem) SetHeaders(set func(name, value string)) {
	set(echo.HeaderContentType, "application/problem+json")
	if p.RetryAfter > 0 || p.Status == http.StatusServiceUnavailable {
		set(echo.HeaderRetryAfter, strconv.Itoa(max(p.RetryAfter, 1)))
	}
	if p.Status == http.StatusUnauthorized {
		set(echo.HeaderWWWAuthenticate, "Bearer")
	}
}

func panicked(_ echo.Context, err error, stack []byte) error {
	return fmt.Errorf("panic: %w\n%s", err, stack)
}

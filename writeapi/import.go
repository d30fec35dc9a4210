package writeapi

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/labstack/echo/v4"

	"linklog/commands"
	"linklog/events"
	"linklog/internal/core/access"
	"linklog/internal/core/problem"
	"linklog/internal/transfer/importer"
	"linklog/internal/web/httpapi"
)

// An importAnswer is a report, which is also a problem document if the import stopped.
type importAnswer struct {
	*httpapi.Problem
	*importer.Report
}

func (a api) importFile(c echo.Context, caller access.Caller) error {
	request := c.Request()
	if err := caller.Require(events.Writer); err != nil {
		return err
	}
	if err := checkUpload(request); err != nil {
		return err
	}
	options, err := importOptions(c.QueryParams())
	if err != nil {
		return err
	}
	if options.IdempotencyKey, err = idempotencyKey(c, "file"); err != nil {
		return err
	}
	leave, err := a.imports.Enter(request.Context(), caller.AccountID)
	if err != nil {
		return err
	}
	defer leave()
	memory := importMemory(httpapi.BodySize(c, importer.MaxBytes), options)
	options.Reserve = func(more int64) error { return httpapi.Reserve(request.Context(), memory+more) }
	if err := options.Reserve(0); err != nil {
		return err
	}
	options.Progress = func(progress importer.Progress) error { return importProgress(c, progress) }
	report, err := importer.Import(request.Context(), a.commands, caller, steadyBody{c}, options)
	if report == nil {
		return err
	}
	answer := importAnswer{Report: report}
	if err != nil {
		answer.Problem = new(httpapi.NewProblem(c, err))
	}
	return answer.send(c)
}

// importMemory doesn't grow with the file, which is on disk, except that a dry run remembers each row's key.
func importMemory(fileSize int64, options importer.Options) int64 {
	const shortestRow, perKey = 12, 36
	if options.DryRun {
		return bulkMemory + min(fileSize/shortestRow, commands.MaxRehearsed)*perKey
	}
	return bulkMemory
}

// A steadyBody fails once its sender has gone silent, who would else keep a turn for ever.
type steadyBody struct{ echo.Context }

func (b steadyBody) Read(p []byte) (int, error) {
	const timeout = 30 * time.Second
	connection := http.NewResponseController(b.Response())
	_ = connection.SetReadDeadline(time.Now().Add(timeout)) // the main port has no such call, and a deadline of its own
	n, err := b.Request().Body.Read(p)
	if err == nil || errors.Is(err, io.EOF) {
		_ = connection.SetReadDeadline(time.Time{})
	}
	return n, err
}

func checkUpload(r *http.Request) error {
	switch {
	case r.ContentLength > importer.MaxBytes:
		return importer.ErrTooLarge
	case strings.HasPrefix(r.Header.Get(echo.HeaderContentType), echo.MIMEMultipartForm):
		return problem.New(problem.Invalid, "invalid_file", "send the file itself as the body and not in a form, as curl --data-binary @FILE does")
	}
	return nil
}

func importOptions(query url.Values) (o importer.Options, err error) {
	o.Columns, o.Encoding, o.Delimiter = query["column"], query.Get("encoding"), query.Get("delimiter")
	o.DateOrder, o.TimeZone = query.Get("date_order"), query.Get("time_zone")
	o.DecimalMark, o.TagSeparator, o.Sheet = query.Get("decimal_mark"), query.Get("tag_separator"), query.Get("sheet")
	if o.DryRun, err = strconv.ParseBool(query.Get("dry_run")); err != nil && query.Has("dry_run") {
		return o, problem.InField("dry_run", "it must be true or false")
	}
	return o, nil
}

// importProgress sends a line, if lines were asked for.
func importProgress(c echo.Context, progress importer.Progress) error {
	if !httpapi.Accepts(c, httpapi.JSONLines) {
		return nil
	}
	return sendLine(c, map[string]importer.Progress{"progress": progress})
}

func (a importAnswer) send(c echo.Context) error {
	switch {
	case c.Response().Committed:
		return sendLine(c, a)
	case a.Problem == nil:
		return c.JSON(http.StatusOK, a)
	default:
		a.SetHeaders(c.Response().Header().Set)
		return c.JSON(a.Status, a)
	}
}

func sendLine(c echo.Context, value any) error {
	httpapi.SetStreamHeaders(c.Response(), httpapi.JSONLines)
	err := json.NewEncoder(c.Response()).Encode(value)
	c.Response().Flush()
	return err
}

package main

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"linklog/cmd/linklog/internal/client"
	"linklog/internal/analytics/clickfeed"
	"linklog/internal/web/httpapi"
)

func TestAnExportThatFailsKeepsItsPagesAndGoesOnFromThem(t *testing.T) {
	var refuses atomic.Bool
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		id, next := "first", "after-first"
		if r.URL.Query().Get("cursor") == next {
			if id, next = "second", ""; refuses.Load() {
				http.Error(w, `{"status": 403, "code": "forbidden", "detail": "not now"}`, http.StatusForbidden)
				return
			}
		}
		click := clickfeed.Click{ID: id, Details: clickfeed.Details{Time: "2026-03-01T10:00:00.000001+01:00"}}
		_ = json.NewEncoder(w).Encode(client.ClickPage{FeedPage: httpapi.NewFeedPage([]clickfeed.Click{click}, "after-"+id, next != "")})
	}))
	defer server.Close()
	dir := t.TempDir()
	export := func(status int, phrase, output string, flags ...string) {
		t.Helper()
		var said bytes.Buffer
		args := append([]string{"clicks", "export", "--server", server.URL, "--output", filepath.Join(dir, output)}, flags...)
		if got := run(t.Context(), args, terminal{&said, &said}); got != status || !strings.Contains(said.String(), phrase) {
			t.Fatalf("exit %d, and it said %q", got, &said)
		}
	}
	state := "--state=" + filepath.Join(dir, "state")
	refuses.Store(true)
	export(1, "not now", "none.parquet")
	export(1, "The output has 1 click", "first.parquet", state)
	refuses.Store(false)
	export(1, "name a new file", "first.parquet", state)
	export(1, "another link", "second.parquet", state, "--account", "other")
	export(0, "", "second.parquet", state)

	if _, err := os.Stat(filepath.Join(dir, "none.parquet")); err == nil {
		t.Error("without --state, a part of an export was kept")
	}
	for _, id := range []string{"first", "second"} {
		rows, err := parquet.ReadFile[parquetClick](filepath.Join(dir, id+".parquet"))
		if err != nil || len(rows) != 1 || rows[0].ID != id || !rows[0].Time.Equal(time.Date(2026, 3, 1, 9, 0, 0, 1000, time.UTC)) {
			t.Errorf("%s has %+v, %v", id, rows, err)
		}
	}
}

func TestParquetHasTheColumnsOfCSV(t *testing.T) {
	if got := slices.Concat(parquet.SchemaOf(parquetClick{}).Columns()...); !slices.Equal(got, clickfeed.Click{}.Columns()) {
		t.Errorf("it has %v", got)
	}
}

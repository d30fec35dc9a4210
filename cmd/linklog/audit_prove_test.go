package main

import (
	"strings"
	"testing"

	"linklog/events"
	"linklog/internal/audit/transparency"
)

func TestAProofsSummaryNamesEveryDestination(t *testing.T) {
	settings := events.LinkSettings{
		URL: "https://own.example/", ExpiredURL: "https://late.example/", MaxVisits: 1,
		Rules: []events.Rule{{URL: "https://rule.example/"}}, Split: []events.Variant{{URL: "https://variant.example/"}},
	}
	history := transparency.History{State: events.State{Link: &events.Link{LinkSettings: settings}}}
	var checked, watched strings.Builder
	if err := printHistory(&checked, history); err != nil {
		t.Fatal(err)
	}
	if err := (watchResult{Link: newProvedLink(history)}).print(newTextTable(&watched), history.Checkpoint, history); err != nil {
		t.Fatal(err)
	}
	for _, output := range []string{checked.String(), watched.String()} {
		for _, want := range []string{"own.example", "late.example", "rule.example", "variant.example", "active unless its visits are used up"} {
			if !strings.Contains(output, want) {
				t.Errorf("%q is not in:\n%s", want, output)
			}
		}
	}
}

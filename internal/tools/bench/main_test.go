//go:build linux

package main

import (
	"bytes"
	"os/exec"
	"runtime"
	"strings"
	"testing"
)

func TestAMisspelledTrialIsRefusedEvenBesideOthers(t *testing.T) {
	if chosen, err := trialsNamed("latency,redirects"); err != nil || len(chosen) != 2 || chosen[0].name != "redirects" {
		t.Errorf("got %v, %v", chosen, err)
	}
	if _, err := trialsNamed("redirects,latncy"); err == nil || !strings.Contains(err.Error(), `"latncy"`) {
		t.Errorf("got %v", err)
	}
}

func TestTheMemoryOfAServerThatHasEndedMeetsNoTarget(t *testing.T) {
	ended := process{cmd: exec.Command("true")}
	if err := ended.cmd.Run(); err != nil {
		t.Fatal(err)
	}
	var r report
	if r.atMost("peak", ended.memory("VmHWM"), 1024); r.missed() == nil {
		t.Errorf("the report has %v", r.rows)
	}
}

func TestACommandsPeakMemoryLeavesOutItsParents(t *testing.T) {
	const parentMiB = 64
	held := bytes.Repeat([]byte{1}, parentMiB<<20)
	if peak, err := runForPeak(exec.Command("sleep", "2")); err != nil || !(peak > 0 && peak < parentMiB/2) {
		t.Errorf("got %.1f MiB, %v", peak, err)
	}
	runtime.KeepAlive(held)
}

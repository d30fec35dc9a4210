//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"syscall"
	"time"
)

// The cores that a process may use.
const (
	serverCore = "0"
	loadCore   = "1"
	bothCores  = "0,1"
)

// A process is a server under measurement.
type process struct {
	cmd     *exec.Cmd
	address string
	secure  bool
	// ended is closed once the process has exited.
	ended chan struct{}
}

func (p *process) url(path string) string {
	if p.secure {
		return "https://" + p.address + path
	}
	return "http://" + p.address + path
}

func startProcess(cores, address string, env []string, program string, args ...string) (*process, error) {
	cmd := exec.Command("taskset", append([]string{"-c", cores, program}, args...)...)
	cmd.Env, cmd.Stderr = env, os.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &process{cmd: cmd, address: address, ended: make(chan struct{})}
	go func() {
		_ = cmd.Wait() // the server has said on standard error what went wrong
		close(p.ended)
	}()
	return p, nil
}

func (p *process) stop() {
	_ = p.cmd.Process.Signal(syscall.SIGTERM) // it may have ended already
	<-p.ended
}

// cpu returns the seconds of CPU that the process has used, in the kernel too.
func (p *process) cpu() float64 { return cpuOf(p.cmd.Process.Pid) }

func cpuOf(pid int) float64 {
	const ticksPerSecond = 100 // the kernel's USER_HZ
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return math.NaN() // which meets no target
	}
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	user, _ := strconv.ParseFloat(string(fields[11]), 64)
	system, _ := strconv.ParseFloat(string(fields[12]), 64)
	return (user + system) / ticksPerSecond
}

// memory returns a figure in MiB: "VmRSS" for now, or "VmHWM" for the peak.
func (p *process) memory(name string) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.cmd.Process.Pid))
	match := regexp.MustCompile(name + `:\s*(\d+)`).FindSubmatch(status)
	if match == nil {
		return math.NaN() // the process has ended, which meets no target
	}
	kib, _ := strconv.ParseFloat(string(match[1]), 64)
	return kib / 1024
}

// runForPeak runs a command, and samples its peak memory in MiB every 50 ms.
// Rusage.Maxrss would be wrong, since a child inherits its parent's peak.
func runForPeak(cmd *exec.Cmd) (float64, error) {
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	ended := make(chan error)
	go func() { ended <- cmd.Wait() }()
	p, peak := process{cmd: cmd}, math.NaN()
	for {
		select {
		case err := <-ended:
			return peak, err
		case <-time.After(50 * time.Millisecond):
			if latest := p.memory("VmHWM"); !math.IsNaN(latest) {
				peak = latest
			}
		}
	}
}

// await tries until check passes or the process ends, for at most five minutes.
func (p *process) await(ctx context.Context, interval time.Duration, check func() error) error {
	return p.awaitUpTo(ctx, usualWait, interval, check)
}

const usualWait = 5 * time.Minute

func (p *process) awaitUpTo(ctx context.Context, limit, interval time.Duration, check func() error) error {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for {
		err := check()
		if err == nil {
			return nil
		}
		select {
		case <-time.After(interval):
		case <-p.ended:
			return fmt.Errorf("the server has ended: %w", err)
		case <-ctx.Done():
			return errors.Join(err, ctx.Err())
		}
	}
}

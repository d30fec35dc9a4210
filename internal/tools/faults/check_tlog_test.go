//go:build linux

package main

import (
	"testing"
	"time"

	"github.com/google/uuid"

	"linklog/avro"
	"linklog/events"
)

func TestTheTreesKeyIsNotThatOfARecordThatLostItsRace(t *testing.T) {
	var tree plainTree
	for i, e := range []events.Event{
		{Version: 1, Data: events.InstanceCreated{}},
		{Version: 1, Data: events.TreeBegun{Origin: "a", VerifierKey: "lost"}},
		{Version: 2, Data: events.TreeBegun{Origin: "b", VerifierKey: "won"}},
	} {
		e.ID, e.Stream, e.Time, e.Actor = uuid.New(), events.InstanceStream, time.Now(), events.Actor{Kind: events.ActorSystem}
		value, err := avro.EncodeEvent(e)
		if err == nil {
			at := events.Position{Partition: e.Stream.Partition(partitions), Offset: events.Offset(i)}
			err = tree.add(events.Record{Position: at, Key: []byte(e.Stream), Value: value})
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if tree.key != "won" {
		t.Errorf("the key is %q", tree.key)
	}
}

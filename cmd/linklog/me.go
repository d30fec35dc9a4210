package main

import (
	"context"
	"errors"
	"fmt"
)

type meCommand struct {
	remoteFlags

	Show    meShowCommand    `cmd:"" default:"1" help:"Show the API key's account, role and expiry."`
	SignOut meSignOutCommand `cmd:"" help:"End every console session that was begun with the API key."`
	Revoke  meRevokeCommand  `cmd:"" help:"Revoke the API key itself, as when it has leaked."`
	Keys    meKeysCommand    `cmd:"" help:"Make, list and revoke the API keys of its account."`
}

// ownAccount returns the id of the API key's account.
func (r *remoteFlags) ownAccount(ctx context.Context) (string, error) {
	me, err := r.client.Me(ctx)
	return me.AccountID, plainError(err)
}

type meShowCommand struct{}

func (meShowCommand) Help() string {
	return `Example:

  linklog me show --json`
}

func (meShowCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	me, err := remote.client.Me(ctx)
	return remote.show(term, me, err, func() error {
		t := newTextTable(term.Out)
		t.field("Key", me.KeyID)
		t.field("Role", string(me.Role))
		t.field("Account", me.AccountID)
		t.field("Account name", me.AccountName)
		if key := me.Key; key != nil {
			t.field("Name", key.Name)
			t.field("Made", readableTime(&key.CreatedAt))
			t.field("Made by", readableActor(key.CreatedBy))
			t.field("Expires", readableTime(key.ExpiresAt))
		}
		return t.flush()
	})
}

type meSignOutCommand struct{}

func (meSignOutCommand) Help() string {
	return `The key goes on working.

Example:

  linklog me sign-out`
}

func (meSignOutCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	return remote.done(term, remote.client.SignOutEverywhere(ctx), "The key's sessions have ended.")
}

type meRevokeCommand struct{}

func (meRevokeCommand) Help() string {
	return `A key of any role may do this. It can't be undone.

Example:

  LINKLOG_API_KEY=ll_... linklog me revoke`
}

func (meRevokeCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	me, err := remote.client.Me(ctx)
	switch {
	case err != nil:
		return plainError(err)
	case me.Key == nil:
		return errors.New("this key is the server's --admin-key, and ends when that flag is changed")
	}
	return remote.done(term, remote.client.RevokeKey(ctx, me.KeyID), fmt.Sprintf("The key %s is revoked.", me.KeyID))
}

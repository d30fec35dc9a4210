package main

import (
	"context"
	"fmt"

	"linklog/cmd/linklog/internal/client"
	"linklog/internal/web/httpapi"
)

// meKeysCommand is `linklog keys` for an owner, who has an API key and no access to the stores.
type meKeysCommand struct {
	Create meKeysCreateCommand `cmd:"" help:"Make another API key in your account."`
	List   meKeysListCommand   `cmd:"" help:"List your account's API keys."`
	Revoke meKeysRevokeCommand `cmd:"" help:"End one of your account's API keys."`
}

func (meKeysCommand) Help() string {
	return `These need an owner's or an admin's key.

Example:

  linklog me keys list`
}

type meKeysCreateCommand struct {
	Role   string      `default:"writer" enum:"viewer,writer,owner" env:"-" help:"viewer, writer or owner."`
	Name   string      `env:"-" help:"A note on what the key is for."`
	Expiry auditMoment `name:"expires-at" placeholder:"TIME" env:"-" help:"When the key stops working: a date, or a time in RFC 3339 form (default: never)."`
}

func (meKeysCreateCommand) Help() string {
	return `Example:

  linklog me keys create --role viewer --name Dashboard`
}

func (c *meKeysCreateCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	account, err := remote.ownAccount(ctx)
	if err != nil {
		return err
	}
	fields := client.Fields{"account_id": account, "role": c.Role, "name": c.Name}
	if !c.Expiry.time.IsZero() {
		fields["expires_at"] = c.Expiry.time
	}
	key, err := remote.client.IssueKey(ctx, fields)
	return remote.show(term, key, err, func() error { return printNewKey(term, key) })
}

type meKeysListCommand struct {
	Revoked bool `name:"include-revoked" help:"Add the keys that have been revoked."`
}

func (meKeysListCommand) Help() string {
	return `Example:

  linklog me keys list --include-revoked`
}

func (c *meKeysListCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	account, err := remote.ownAccount(ctx)
	if err != nil {
		return err
	}
	keys, err := remote.client.KeysOf(ctx, account, c.Revoked)
	return remote.show(term, httpapi.NewPage(keys, ""), err, func() error { return printKeys(term.Out, keys) })
}

type meKeysRevokeCommand struct {
	ID string `arg:"" help:"The key's id, as 'linklog me keys list' shows it."`
}

func (meKeysRevokeCommand) Help() string {
	return `Example:

  linklog me keys revoke key_6xq3v7mzk2tanw4d`
}

// Validate is called by the parser.
func (c *meKeysRevokeCommand) Validate() error { return checkKeyID(c.ID, "linklog me keys list") }

func (c *meKeysRevokeCommand) Run(ctx context.Context, term terminal, remote *meCommand) error {
	return remote.done(term, remote.client.RevokeKey(ctx, c.ID), fmt.Sprintf("The key %s is revoked.", c.ID))
}

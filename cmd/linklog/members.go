package main

import (
	"context"
	"fmt"
	"io"

	"linklog/internal/web/httpapi"
)

type membersCommand struct {
	remoteFlags
	Account string `aliases:"account-id" placeholder:"ID" env:"-" help:"The account (default: the API key's own)."`

	List    membersListCommand    `cmd:"" help:"List an account's members."`
	Invite  membersInviteCommand  `cmd:"" help:"Give a role to whoever signs in with an email address."`
	SetRole membersSetRoleCommand `cmd:"" help:"Change a member's role."`
	Remove  membersRemoveCommand  `cmd:"" help:"Take back a member's invitation."`
}

func (c *membersCommand) account(ctx context.Context) (string, error) {
	if c.Account != "" {
		return c.Account, nil
	}
	return c.ownAccount(ctx)
}

func (c *membersCommand) member(ctx context.Context, a userArgument) (accountID, userID string, err error) {
	if accountID, err = c.account(ctx); err != nil {
		return "", "", err
	}
	userID, err = a.resolve(func() (people []httpapi.Person, _ error) {
		members, err := c.client.Members(ctx, accountID)
		for _, member := range members {
			people = append(people, member.Person)
		}
		return people, err
	})
	return accountID, userID, err
}

func printMembers(w io.Writer, members ...httpapi.Member) error {
	t := newTextTable(w)
	t.row("ID", "NAME", "EMAIL", "STATUS", "ROLE", "FROM")
	for _, m := range members {
		from := m.Source
		if from == "provider" && m.InvitedRole != "" {
			from += ", and invited as " + string(m.InvitedRole)
		}
		t.row(m.ID, m.Name, emailOf(m.Person), standingOf(m.Person), string(m.Role), from)
	}
	return t.flush()
}

type membersListCommand struct{}

func (membersListCommand) Help() string {
	return `Example:

  linklog members list`
}

func (membersListCommand) Run(ctx context.Context, term terminal, members *membersCommand) error {
	account, err := members.account(ctx)
	if err != nil {
		return err
	}
	all, err := members.client.Members(ctx, account)
	return members.show(term, httpapi.NewPage(all, ""), err, func() error { return printMembers(term.Out, all...) })
}

type membersInviteCommand struct {
	Email string `arg:"" help:"The address, which the sign-in provider must have verified."`
	Role  string `default:"writer" enum:"viewer,writer,owner,auditor,admin" env:"-" help:"viewer, writer or owner. An admin may also give auditor or admin."`
}

func (membersInviteCommand) Help() string {
	return `No mail is sent, so tell them where the console is.

Example:

  linklog members invite name@example.com --role viewer`
}

func (c *membersInviteCommand) Run(ctx context.Context, term terminal, members *membersCommand) error {
	account, err := members.account(ctx)
	if err != nil {
		return err
	}
	member, err := members.client.Invite(ctx, account, c.Email, c.Role)
	return members.show(term, member, err, func() error { return printMembers(term.Out, member) })
}

type membersSetRoleCommand struct {
	userArgument
	Role string `arg:"" enum:"viewer,writer,owner,auditor,admin" help:"viewer, writer or owner. An admin may also give auditor or admin."`
}

func (membersSetRoleCommand) Help() string {
	return `Example:

  linklog members set-role name@example.com owner`
}

func (c *membersSetRoleCommand) Run(ctx context.Context, term terminal, members *membersCommand) error {
	account, user, err := members.member(ctx, c.userArgument)
	if err != nil {
		return err
	}
	member, err := members.client.ChangeMember(ctx, account, user, c.Role)
	return members.show(term, member, err, func() error { return printMembers(term.Out, member) })
}

type membersRemoveCommand struct{ userArgument }

func (membersRemoveCommand) Help() string {
	return `A role that comes from a group at the sign-in provider stays.

Example:

  linklog members remove name@example.com`
}

func (c *membersRemoveCommand) Run(ctx context.Context, term terminal, members *membersCommand) error {
	account, user, err := members.member(ctx, c.userArgument)
	if err != nil {
		return err
	}
	return members.done(term, members.client.RemoveMember(ctx, account, user), fmt.Sprintf("The invitation of %s is gone.", user))
}

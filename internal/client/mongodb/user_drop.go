package mongodb

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"slices"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

// CheckDropUser returns ErrLockout for the user that the client logs in as.
func (c *Client) CheckDropUser(ctx context.Context, name UserName) error {
	own, err := c.login(ctx)
	if err != nil || !slices.Contains(own.Users, name) {
		return err
	}
	return ownUserLockout(name, "drop it")
}

// DropUser drops a user and stops what it is running. The server cannot close its connections, but they have
// no rights left. unstopped is the server's reason if it offers this login no way to stop the commands.
func (c *Client) DropUser(ctx context.Context, name UserName) (unstopped, err error) {
	if err := c.CheckDropUser(ctx, name); err != nil {
		return nil, err
	}
	dropErr := c.dropUser(ctx, name)
	if client.IgnoreNotFound(dropErr) != nil {
		return nil, dropErr
	}
	_, err = c.sessionKills.Ask(ctx, name, c.killSessions)
	switch denied := errors.Is(err, client.ErrPermission); {
	case denied && name.Database != ExternalDatabase:
		unstopped, err = c.killSessionsAsNamesake(ctx, name)
	case denied || errors.Is(err, client.ErrUnsupported):
		unstopped, err = err, nil
	}
	return unstopped, cmp.Or(err, dropErr)
}

func (c *Client) dropUser(ctx context.Context, name UserName) error {
	return absentIf(c.write(ctx, name.Database, command("dropUser", name.Name)), codeUserNotFound)
}

// killSessions goes by the digest of each name, which is how a session knows its user.
// Given the name itself, some versions demand that the user still exists.
func (c *Client) killSessions(ctx context.Context, names []UserName) ([]struct{}, error) {
	patterns := make([]bson.M, len(names))
	for i, name := range names {
		digest := sha256.Sum256([]byte(name.Name + "@" + name.Database))
		patterns[i] = bson.M{"uid": bson.Binary{Data: digest[:]}}
	}
	return make([]struct{}, len(names)), c.read(ctx, AdminDatabase, command("killAllSessionsByPattern", patterns), nil)
}

// killSessionsAsNamesake serves a login that lacks killAnySession, as userAdmin and dbOwner do. Every user may
// kill its own sessions, and a new user of the same name has those of the dropped one. It has no roles and
// a random password, so it opens nothing if a crash leaves it behind.
func (c *Client) killSessionsAsNamesake(ctx context.Context, name UserName) (unstopped, err error) {
	// Its connections are beyond MaxConnections, so there is one at a time.
	unlock, err := c.namesakes.Lock(ctx, "")
	if err != nil {
		return nil, err
	}
	defer unlock()

	login := options.Credential{AuthSource: name.Database, Username: name.Name, Password: rand.Text()}
	switch unstopped = c.CreateUser(ctx, User{UserName: name}, login.Password); {
	case errors.Is(unstopped, client.ErrAlreadyExists), errors.Is(unstopped, client.ErrPermission):
		return unstopped, nil
	case unstopped == nil:
		namesake := c.as(login)
		defer namesake.Close()
		unstopped = namesake.read(ctx, AdminDatabase, command("killSessions", bson.A{}), nil)
	}
	if err := client.IgnoreNotFound(c.dropUser(context.WithoutCancel(ctx), name)); err != nil {
		return nil, err
	}
	if client.IsTransient(unstopped) || ctx.Err() != nil {
		return nil, unstopped
	}
	return unstopped, nil
}

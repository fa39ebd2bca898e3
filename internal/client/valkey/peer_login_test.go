package valkey

import (
	"fmt"
	"testing"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/client"
	valkeybox "github.com/datatier/terraform-provider-datatier/internal/sandbox/valkey"
)

func TestAccUser_brokenLogins(t *testing.T) {
	ctx, primary := t.Context(), startNode(t)
	replica, err := primary.StartReplica(ctx)
	acctest.Must(t, err)
	sentinel, err := primary.StartSentinel(ctx)
	acctest.Must(t, err)
	acctest.Must(t, primary.AwaitText(ctx, "name=sentinel-", "CLIENT", "LIST", "TYPE", "pubsub"))
	for _, node := range []*valkeybox.Node{primary, replica} {
		acctest.Must(t, node.Do(ctx, "ACL", "SETUSER", "copier", "on", ">copying", "+@all").Error())
		acctest.Must(t, node.Do(ctx, "ACL", "SETUSER", "app", "on", ">secret", "+info", "+acl|getuser").Error())
		acctest.Must(t, node.Do(ctx, "CONFIG", "SET", "masteruser", "copier", "masterauth", "copying").Error())
	}
	c := newClient(t, client.NewSettings(sentinel.URL()+"?master_set="+valkeybox.MasterSet), Options{})
	allowed := func(commands ...string) *User {
		return &User{Enabled: true, Permissions: Permissions{Commands: commands}}
	}
	replaced, added := PasswordChange{New: "new", Keep: KeepNone}, PasswordChange{New: "new", Keep: KeepNewest}

	for _, each := range []struct {
		name   string
		wanted *User
		change PasswordChange
		want   string
	}{
		{"copier", nil, PasswordChange{}, "[{Replicas it would be deleted}]"},
		{"copier", &User{}, PasswordChange{}, "[{Replicas it would be disabled}]"},
		{"copier", allowed("+@all"), replaced, "[{Replicas the password in their masterauth would be dropped}]"},
		{"copier", allowed("+@all", "-@admin"), PasswordChange{}, "[{Replicas it could no longer run psync, replconf}]"},
		{"copier", allowed("+ping", "+psync", "+replconf"), added, "[]"},
		{DefaultUser, allowed("+@all"), replaced, "[{Sentinels a password that they may use would be dropped}]"},
		{DefaultUser, allowed("+@all", "-publish"), added, "[{Sentinels it could no longer run publish}]"},
		{"app", nil, PasswordChange{}, "[]"},
	} {
		if got, err := c.ListBrokenLogins(ctx, each.name, each.wanted, each.change); err != nil ||
			fmt.Sprint(got) != each.want {
			t.Errorf("got %v, %v, want %s", got, err, each.want)
		}
	}

	reader := newClient(t, client.NewSettings("valkey://app:secret@"+primary.Address()), Options{})
	if got, err := reader.ListBrokenLogins(ctx, "copier", nil, PasswordChange{}); err != nil || len(got) > 0 {
		t.Errorf("a login that may not read settings got %v, %v", got, err)
	}
}

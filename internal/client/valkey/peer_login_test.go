package valkey

import (
	"slices"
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
		want   []BrokenLogin
	}{
		{"copier", nil, PasswordChange{}, []BrokenLogin{{replicaPeers, "it would be deleted", false}}},
		{"copier", &User{}, PasswordChange{}, []BrokenLogin{{replicaPeers, "it would be disabled", false}}},
		{"copier", allowed("+@all"), replaced,
			[]BrokenLogin{{replicaPeers, "the password in their masterauth would be dropped", false}}},
		{"copier", allowed("+@all", "-@admin"), PasswordChange{},
			[]BrokenLogin{{replicaPeers, "it could no longer run psync, replconf", false}}},
		{"copier", allowed("+ping", "+psync", "+replconf"), added, nil},
		{DefaultUser, allowed("+@all"), replaced,
			[]BrokenLogin{{sentinelPeers, "a password that they may use would be dropped", true}}},
		{DefaultUser, allowed("+@all", "-publish"), replaced,
			[]BrokenLogin{{sentinelPeers, "it could no longer run publish", false}}},
		{"app", nil, PasswordChange{}, nil},
	} {
		if got, err := c.ListBrokenLogins(ctx, each.name, each.wanted, each.change); err != nil ||
			!slices.Equal(got, each.want) {
			t.Errorf("got %v, %v, want %v", got, err, each.want)
		}
	}

	acctest.Must(t, primary.Do(ctx, "CONFIG", "SET", "masteruser", "app", "masterauth", "wrong").Error())
	if got, err := c.ListBrokenLogins(ctx, "app", nil, PasswordChange{}); err != nil || len(got) > 0 {
		t.Errorf("for a login that does not work now, got %v, %v", got, err)
	}

	reader := newClient(t, client.NewSettings("valkey://app:secret@"+primary.Address()), Options{})
	if got, err := reader.ListBrokenLogins(ctx, "copier", nil, PasswordChange{}); err != nil || len(got) > 0 {
		t.Errorf("a login that may not read settings got %v, %v", got, err)
	}
}

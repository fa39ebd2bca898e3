package valkey

import (
	"reflect"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
)

func TestPermissionsRoundTrip(t *testing.T) {
	for name, permissions := range map[string]valkey.Permissions{
		"nothing":        {},
		"no database":    {Databases: []int{}},
		"some databases": {Databases: []int{0, 2}},
		"rules":          {Keys: []string{"%R~a", "~b"}, Channels: []string{"&c"}, Commands: []string{"+@read", "-keys"}},
	} {
		if got := flattenPermissions(permissionsModel{}, permissions).expand(); !reflect.DeepEqual(got, permissions) {
			t.Errorf("%s: got %#v, want %#v", name, got, permissions)
		}
	}
}

func TestExpandPasswordChange(t *testing.T) {
	user := func(password types.String, retain bool) *userResourceModel {
		return &userResourceModel{Password: password, RetainOldPassword: types.BoolValue(retain)}
	}
	secret, due, drifted := types.StringValue("secret"), types.StringNull(), types.StringUnknown()
	sends := func(keep valkey.Retention) valkey.PasswordChange {
		return valkey.PasswordChange{New: "secret", Keep: keep}
	}
	for name, c := range map[string]struct {
		prior, plan *userResourceModel
		want        valkey.PasswordChange
	}{
		"none configured": {user(due, true), user(types.StringNull(), false), valkey.PasswordChange{}},
		"unchanged":       {user(secret, true), user(secret, true), valkey.PasswordChange{}},
		"new":             {user(due, false), user(secret, false), sends(valkey.KeepNone)},
		"rotated":         {user(due, false), user(secret, true), sends(valkey.KeepNewest)},
		"drifted":         {user(drifted, true), user(secret, true), sends(valkey.KeepPredecessor)},
		"rotation ends":   {user(secret, true), user(secret, false), valkey.PasswordChange{Keep: valkey.KeepNewest}},
	} {
		if got := expandPasswordChange(c.prior, c.plan); got != c.want {
			t.Errorf("%s: got %+v, want %+v", name, got, c.want)
		}
	}
}

func TestDescribeGroup(t *testing.T) {
	for want, group := range map[string]valkey.Group{
		"":                       {LastDelivered: "1-0"},
		"1 unacknowledged entry": {Pending: 1},
		"its position, 1-0, with 3 entries still to read":                            {Lag: 3, LastDelivered: "1-0"},
		"its position, 1-0, with uncounted entries still to read":                    {Lag: valkey.UnknownLag, LastDelivered: "1-0"},
		"2 unacknowledged entries and its position, 1-0, with 1 entry still to read": {Pending: 2, Lag: 1, LastDelivered: "1-0"},
	} {
		if got := describeGroup(group); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

package identity_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/identity"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

var key = identity.NewKey(
	[]string{"role", "schema", "objects"},
	object.NewSchema(schema.Schema{Attributes: map[string]schema.Attribute{
		"server":  attribute.String("", "default"),
		"role":    attribute.RequiredString(""),
		"schema":  attribute.OptionalString(""),
		"objects": attribute.StringSet(""),
	}}),
)

func TestKey_FromID(t *testing.T) {
	for id, want := range map[string]string{
		`app,,`:               `default ["app" "" ""]`,
		`eu,app,public,"b,a"`: `eu ["app" "public" "a,b"]`,
		`"a,""b""",s,t`:       `default ["a,\"b\"" "s" "t"]`,
		`app`:                 "it has 1 part",
		`,s,t`:                "role is empty",
		`"app,s,t`:            "malformed",
	} {
		state, err := key.FromID(id)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %q", state.String("server"), key.Parts(state))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%s: got %s, want %s", id, got, want)
		}
	}
}

func TestKey_Restate_namesTheServerOfAnObjectWithoutAKey(t *testing.T) {
	keyless, state := identity.NewKey(nil, key.Schema), object.Object{}
	state.SetString("server", "eu")
	restated, same := keyless.Restate(nil, state)
	if server := keyless.Decode(restated).String("server"); server != "eu" || !same {
		t.Errorf("got the server %q and %t", server, same)
	}
}

func TestKey_ImportBlock_quotesTemplates(t *testing.T) {
	state, err := key.FromID("eu,${x},%{y},")
	if block := key.ImportBlock("grant", state); err != nil || !strings.Contains(block, `id = "eu,$${x},%%{y},"`) {
		t.Errorf("got %s (%v)", block, err)
	}
}

package servers_test

import (
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

// fake keeps what it was built from.
type fake struct {
	client.Client
	built string
}

var block = servers.Block{
	Service: names.Service{Name: "fake", Display: "Fake"},
	Options: map[string]schema.Attribute{"domain": attribute.OptionalString("")},
}

func configure(t *testing.T, blocks string, unknown bool) (*servers.Set[fake], diag.Diagnostics) {
	t.Helper()
	provider := schema.Schema{Blocks: map[string]schema.Block{"fake": block.Schema()}}
	raw, err := tfprotov6.RawState{
		JSON: []byte(`{"fake": ` + blocks + `}`),
	}.Unmarshal(provider.Type().TerraformType(t.Context()))
	if err != nil {
		t.Fatal(err)
	}
	config := object.From(raw)
	if unknown {
		config.SetUnknown("fake")
	}
	environment := conns.Environment{"DATATIER_FAKE_URL": "fake://environment"}
	return servers.Configure(block, config, environment, func(s client.Settings, options object.Object) (fake, error) {
		return fake{built: fmt.Sprint(s.URL, " ", s.MaxConnections, " ", s.TLS != nil, " ", options.String("domain"))}, nil
	})
}

func TestConfigure_buildsEachServerFromItsBlockOrTheEnvironment(t *testing.T) {
	set, diags := configure(t, `[{"name": "eu", "url": "fake://eu", "max_connections": 3, "tls": {}, "domain": "hub"}]`,
		false)
	for name, want := range map[string]string{"eu": "fake://eu 3 true hub", "default": "fake://environment 10 false "} {
		server, err := set.Get(name)
		if err != nil || diags.HasError() || server.Client().built != want {
			t.Fatalf("%s: got %+v (%v, %v), want %q", name, server, err, diags, want)
		}
		if again, _ := set.Get(name); again != server || !server.FirstMention() || again.FirstMention() {
			t.Errorf("%s is not shared", name)
		}
	}
	if _, err := set.Get("us"); !errors.Is(err, conns.ErrNotConfigured) {
		t.Errorf("got %v for a server that is missing", err)
	}
}

func TestConfigure_refusesTwoOfOneName(t *testing.T) {
	if _, diags := configure(t, `[{"url": "fake://a"}, {"url": "fake://b"}]`, false); diags.ErrorsCount() != 1 {
		t.Errorf("got %v", diags)
	}
}

func TestConfigure_unknownBlocksMakeAnyServerUnknown(t *testing.T) {
	set, _ := configure(t, `[]`, true)
	if server, err := set.Get("us"); err != nil || !errors.Is(server.Usable(), conns.ErrUnknown) {
		t.Errorf("got %+v (%v)", server, err)
	}
}

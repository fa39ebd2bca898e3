package framework_test

import (
	"regexp"
	"slices"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/provider/core"
	"github.com/datatier/terraform-provider-datatier/names"
)

// planner makes the CLI's calls itself, so that these tests need no CLI.
type planner struct {
	t      *testing.T
	server tfprotov6.ProviderServer
	schema *tfprotov6.Schema
}

func newPlanner(t *testing.T, resourceType string) planner {
	environment := conns.Environment{fakeService.Variable(names.DefaultServer, names.SettingURL): t.Name()}
	server := providerserver.NewProtocol6(core.New("test", environment, suite.Service))()
	schemas, err := server.GetProviderSchema(t.Context(), &tfprotov6.GetProviderSchemaRequest{})
	acctest.Must(t, err)
	config := &tfprotov6.DynamicValue{JSON: []byte(`{}`)}
	_, err = server.ConfigureProvider(t.Context(), &tfprotov6.ConfigureProviderRequest{Config: config})
	acctest.Must(t, err)
	return planner{t: t, server: server, schema: schemas.ResourceSchemas[resourceType]}
}

func (p planner) upgrade(resourceType, state string) object.Object {
	resp, err := p.server.UpgradeResourceState(p.t.Context(), &tfprotov6.UpgradeResourceStateRequest{
		TypeName: resourceType, RawState: &tfprotov6.RawState{JSON: []byte(state)},
	})
	acctest.Must(p.t, err)
	raw, err := resp.UpgradedState.Unmarshal(p.schema.ValueType())
	acctest.Must(p.t, err)
	return object.From(raw)
}

func (p planner) encode(o object.Object) *tfprotov6.DynamicValue {
	value, err := tfprotov6.NewDynamicValue(p.schema.ValueType(), o.Raw(p.schema.ValueType()))
	acctest.Must(p.t, err)
	return &value
}

// plan returns what one call says of a box whose configuration becomes arguments, or goes for "".
func (p planner) plan(arguments string) string {
	prior := p.encode(p.upgrade("datatier_fake_box", `{"name": "a", "max_age": "90s", "items": 20}`))
	request := &tfprotov6.PlanResourceChangeRequest{TypeName: "datatier_fake_box", PriorState: prior}
	request.Config = noObject
	request.ProposedNewState = request.Config
	if arguments != "" {
		request.Config = &tfprotov6.DynamicValue{JSON: []byte(`{"name": "a", ` + arguments + `}`)}
		request.ProposedNewState = p.encode(p.upgrade("datatier_fake_box", `{"name": "a", "items": 20, `+arguments+`}`))
	}
	resp, err := p.server.PlanResourceChange(p.t.Context(), request)
	acctest.Must(p.t, err)
	if len(resp.Diagnostics) > 0 {
		return resp.Diagnostics[0].Summary + ": " + resp.Diagnostics[0].Detail
	}
	if slices.Equal(resp.PlannedState.MsgPack, prior.MsgPack) {
		return "no change"
	}
	return "update"
}

func TestPlan_ofABoxThatHoldsItems(t *testing.T) {
	for arguments, want := range map[string]string{
		`"max_age": "1m30s"`:                  "^no change$",
		`"max_age": "2m"`:                     "^update$",
		`"limit": 20`:                         "^update$",
		`"limit": 5`:                          "^Unable to Update.*limit would discard 15 items",
		`"limit": 5, "allow_data_loss": true`: "^Fake Data Will Be Discarded.*15 items",
		`"shape": "square"`:                   "^Unable to Replace.*changing shape.*20 items",
		``:                                    "^Unable to Delete.*holds 20 items",
	} {
		server, _ := newFakeServer(t)
		server.edit("a", func(b *box) { b.Items = 20 })
		if got := newPlanner(t, "datatier_fake_box").plan(arguments); !regexp.MustCompile(want).MatchString(got) {
			t.Errorf("%s: got %q, want %q", arguments, got, want)
		}
	}
}

func TestUpgradeState_dropsMarksThatNoLongerCount(t *testing.T) {
	newFakeServer(t)
	state := newPlanner(t,
		"datatier_fake_dial").upgrade("datatier_fake_dial", `{"name": "verbatim:[1]", "value": "verbatim:[2]"}`)
	if state.String("name") != "[1]" || state.String("value") != "verbatim:[2]" || state.String("server") != "default" {
		t.Errorf("got %v", state)
	}
}

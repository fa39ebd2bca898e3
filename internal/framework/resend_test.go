package framework_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"

	"github.com/datatier/terraform-provider-datatier/internal/acctest"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
)

const boxType = "datatier_fake_box"

var noObject = &tfprotov6.DynamicValue{JSON: []byte("null")}

// propose plans a configuration whose unset attributes keep their prior values.
func (p planner) propose(prior, config *tfprotov6.DynamicValue, private []byte) *tfprotov6.PlanResourceChangeResponse {
	proposed := object.Object{}
	for _, encoded := range []*tfprotov6.DynamicValue{prior, config} {
		raw, err := encoded.Unmarshal(p.schema.ValueType())
		acctest.Must(p.t, err)
		for name, value := range object.From(raw) {
			if !value.IsNull() && name != "password_wo" {
				proposed[name] = value
			}
		}
	}
	resp, err := p.server.PlanResourceChange(p.t.Context(), &tfprotov6.PlanResourceChangeRequest{
		TypeName: boxType, PriorState: prior, PriorPrivate: private, Config: config, ProposedNewState: p.encode(proposed),
	})
	acctest.Must(p.t, err)
	return resp
}

func (p planner) create(config *tfprotov6.DynamicValue) *tfprotov6.ApplyResourceChangeResponse {
	planned := p.propose(noObject, config, nil)
	applied, err := p.server.ApplyResourceChange(p.t.Context(), &tfprotov6.ApplyResourceChangeRequest{
		TypeName: boxType, PriorState: noObject, Config: config,
		PlannedState: planned.PlannedState, PlannedPrivate: planned.PlannedPrivate,
	})
	acctest.Must(p.t, err)
	if said := describe(append(planned.Diagnostics, applied.Diagnostics...)); said != "" {
		p.t.Fatalf("the create says: %s", said)
	}
	return applied
}

// replan makes the calls of a whole plan, and returns all that they say.
func (p planner) replan(applied *tfprotov6.ApplyResourceChangeResponse, config *tfprotov6.DynamicValue) string {
	read, err := p.server.ReadResource(p.t.Context(), &tfprotov6.ReadResourceRequest{
		TypeName: boxType, CurrentState: applied.NewState, Private: applied.Private,
	})
	acctest.Must(p.t, err)
	planned := p.propose(read.NewState, config, read.Private)
	said := describe(read.Diagnostics) + describe(planned.Diagnostics)
	if len(planned.RequiresReplace) > 0 {
		said += describe(p.propose(noObject, config, planned.PlannedPrivate).Diagnostics)
	}
	return said
}

func describe(diagnostics []*tfprotov6.Diagnostic) (lines string) {
	for _, d := range diagnostics {
		lines += fmt.Sprintf("%s %s: %s\n", d.Severity, d.Summary, d.Detail)
	}
	return lines
}

func TestPlan_warnsOfASecretThatIsSentUnderItsOldVersion(t *testing.T) {
	const (
		same    = `"password_wo_version": 1`
		warning = `WARNING Fake Secret Will Be Sent Again: Box "a" on server "default": the apply sends the current ` +
			`value of password_wo although its version is unchanged, because `
	)
	config := func(arguments string) *tfprotov6.DynamicValue {
		return &tfprotov6.DynamicValue{JSON: []byte(`{"name": "a", "password_wo": "first", ` + arguments + `}`)}
	}
	rotate := func(s *fakeServer) { s.edit("a", func(b *box) { b.Password = "by hand" }) }
	for name, test := range map[string]struct {
		byHand            func(*fakeServer)
		arguments, reason string
	}{
		"another change":           {nil, same + `, "rule": "x"`, ""},
		"drift":                    {rotate, same, "something else has changed it"},
		"drift and a new version":  {rotate, `"password_wo_version": 2`, ""},
		"drift that is ignored":    {rotate, same + `, "ignore_password_drift": true`, ""},
		"a replacement":            {nil, same + `, "shape": "square"`, "it is replaced"},
		"an object that went away": {func(s *fakeServer) { clear(s.boxes) }, same, "it no longer exists"},
	} {
		t.Run(name, func(t *testing.T) {
			server, _ := newFakeServer(t)
			applied := newPlanner(t, boxType).create(config(same))
			if test.byHand != nil {
				test.byHand(server)
			}
			said := newPlanner(t, boxType).replan(applied, config(test.arguments))
			warnsOnce := strings.HasPrefix(said, warning+test.reason) && strings.Count(said, "\n") == 1
			if test.reason == "" && said != "" || test.reason != "" && !warnsOnce {
				t.Errorf("got %q, want the reason %q", said, test.reason)
			}
		})
	}
}

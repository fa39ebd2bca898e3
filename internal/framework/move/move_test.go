package move_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/move"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

type source struct{ Roles []string }

type model struct {
	Role types.String `tfsdk:"role"`
}

func TestState(t *testing.T) {
	fields := schema.Schema{Attributes: map[string]schema.Attribute{"role": attribute.RequiredString("")}}
	target := move.Target{Name: "ours", Fields: tfsdk.State{Schema: fields}, Defaults: object.NewSchema(fields).Defaults()}
	moves := []move.Move{
		move.ToOneOf("grant", "ours", "roles",
			func(s source) ([]string, error) { return s.Roles, nil },
			func(_ source, role string, m *model) { m.Role = types.StringValue(role) }),
		move.To("user", "other", func(context.Context, source, *model) error { return nil }),
		move.Impossible("table", "Use migrations."),
	}
	for _, test := range []struct{ from, state, want string }{
		{"grant", `{"roles": ["a"]}`, "a, skip false, 0 warnings"},
		{"grant", `{"roles": ["b", "a"]}`, "a, skip true, 1 warnings"},
		{"grant", `[`, "the other provider's state"},
		{"user", `{}`, "Move it to other instead."},
		{"table", `{}`, "Use migrations."},
		{"unheard", `{}`, "import the object instead"},
	} {
		var diags diag.Diagnostics
		state, err := move.State(report.To(t.Context(), &diags), moves, test.from, []byte(test.state), target)
		got := fmt.Sprintf("%s, skip %t, %d warnings", state.String("role"), state.Bool("skip_destroy"), len(diags))
		if err != nil {
			got = report.Detail("", err)
		}
		if !strings.Contains(got, test.want) {
			t.Errorf("%s %s: got %q, want %q", test.from, test.state, got, test.want)
		}
	}
}

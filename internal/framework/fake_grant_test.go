package framework_test

import (
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
)

// A grant puts rights on a box. Several may give the same right, and they go when the box does.
type grantModel struct {
	Box    types.String `tfsdk:"box"`
	Name   types.String `tfsdk:"name"`
	Rights types.Set    `tfsdk:"rights"`

	hold.Others `tfsdk:"-"`
}

func (m *grantModel) path(right string) hold.Path {
	return hold.Path{"right", m.Box.ValueString(), right}
}

func (m *grantModel) write(s *fakeServer, had, wants []string) error {
	if _, err := s.find(m.Box.ValueString()); err != nil {
		return err
	}
	revoked := slices.DeleteFunc(client.Without(had, wants), func(right string) bool { return m.StillDeclared(m.path(right)) })
	s.edit(m.Box.ValueString(),
		func(b *box) { b.Rights = append(client.Without(b.Rights, slices.Concat(revoked, wants)), wants...) })
	return nil
}

func newGrantResource() framework.Type[*fakeServer] {
	return framework.Resource[*fakeServer, grantModel, box]{
		Schema: schema.Schema{Attributes: map[string]schema.Attribute{
			"box":    attribute.RequiredString("Box."),
			"name":   attribute.RequiredString("Name."),
			"rights": attribute.RequiredStringSet("Rights."),
		}},
		Kind: framework.Statement,
		Key:  []string{"box", "name"},
		Holds: func(m *grantModel) (set hold.Set) {
			for _, right := range convert.Strings(m.Rights) {
				set.Shared = append(set.Shared, m.path(right))
			}
			return set
		},
		LivesOn: func(m *grantModel) []hold.Path { return []hold.Path{{"datatier_fake_box", m.Box.ValueString()}} },
		Find:    func(_ context.Context, s *fakeServer, m *grantModel) (box, error) { return s.find(m.Box.ValueString()) },
		Flatten: func(_ context.Context, b box, m *grantModel) error {
			declared := convert.Strings(m.Rights)
			m.Rights = convert.Set(client.Without(declared, client.Without(declared, b.Rights)))
			return nil
		},
		Create: func(_ context.Context, s *fakeServer, plan *grantModel) error {
			return plan.write(s, nil, convert.Strings(plan.Rights))
		},
		Update: func(_ context.Context, s *fakeServer, prior, plan *grantModel) error {
			return plan.write(s, convert.Strings(prior.Rights), convert.Strings(plan.Rights))
		},
		Delete: func(_ context.Context, s *fakeServer, state *grantModel) error {
			return state.write(s, convert.Strings(state.Rights), nil)
		},
		Remains: func(_ context.Context, _ *fakeServer, b box, deleted *grantModel) error {
			for _, right := range convert.Strings(deleted.Rights) {
				if slices.Contains(b.Rights, right) && !deleted.StillDeclared(deleted.path(right)) {
					return client.Errorf(nil, "%s is left", right)
				}
			}
			return nil
		},
	}
}

package framework

import (
	"context"
	"slices"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/identity"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/record"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

// ListedType is a list resource for use without Terraform, as by the export.
type ListedType struct {
	Name string
	Key  identity.Key
	// Kind, Authoritative and NotExported are the definition's.
	Kind          Kind
	Authoritative bool
	NotExported   string
	// List returns the objects of one server that keep accepts.
	List func(ctx context.Context, from Servers, server string, keep func(object.Object) bool) ([]Listed, error)
	// Parents returns what an object lives on, or otherwise needs.
	Parents func(ctx context.Context, state object.Object) ([]hold.Path, error)
}

// Listed is one object.
type Listed struct {
	// State is what an import would give, without what only mirrors other resources.
	State object.Object
	Holds hold.Set
	// Documents names the attributes whose JSON means the same when it is compacted and its keys are sorted.
	Documents []string
	// Secrets names the secrets that it cannot be made without.
	Secrets []string
}

// listedType returns false for a type whose listing needs an argument: another type lists the same objects.
func (l listResource[C, M, O]) listedType() (ListedType, bool) {
	d := l.definition
	return ListedType{
		Name: l.Name, Key: l.key, Kind: d.Kind, Authoritative: d.Authoritative, NotExported: d.NotExported,
		List: l.listAll, Parents: l.parents,
	}, !slices.ContainsFunc(d.ListFilters, func(filter ListFilter) bool { return filter.Required })
}

func (l listResource[C, M, O]) listAll(
	ctx context.Context, from Servers, server string, keep func(object.Object) bool,
) (all []Listed, err error) {
	base := l.Base
	base.Servers, _ = from.(*servers.Set[C]) // Any other is not configured.
	l.managedResource = &managedResource[C, M, O]{Base: base, resourceType: l.resourceType}
	config := object.Object{}
	config.SetString(names.AttrServer, server)

	describe := func(ctx context.Context, c C, found O, state object.Object) (object.Object, error) {
		if !keep(state) {
			return nil, nil
		}
		listed, err := l.listed(ctx, c, found, state)
		if err != nil {
			return nil, err
		}
		all = append(all, listed)
		return state, nil
	}
	err = l.each(ctx, config, describe, func(object.Object) bool { return true })
	return all, err
}

func (l listResource[C, M, O]) listed(ctx context.Context, c C, found O, state object.Object) (Listed, error) {
	exact, err := l.changedByGeneration(ctx, c, found, state)
	if err != nil {
		return Listed{}, err
	}
	var d *record.Declaration
	if d, err = l.describe(ctx, private.New(), state, nil); err != nil {
		return Listed{}, err
	}
	listed := Listed{State: state.With(nil), Holds: d.Holds, Secrets: l.definition.Secrets.Needed(found)}
	texts := slices.DeleteFunc(slices.Concat(l.definition.Opaque, l.definition.Key), l.schema.HasCanonicalForm)
	listed.Documents = client.Without(state.Names(), slices.Concat(exact, texts))
	for _, name := range l.definition.HeldIfConfigured {
		listed.State.SetNull(name)
	}
	return listed, nil
}

func (l listResource[C, M, O]) parents(ctx context.Context, state object.Object) (paths []hold.Path, err error) {
	if l.definition.LivesOn == nil && l.definition.Needs == nil {
		return nil, nil
	}
	model, err := l.decode(ctx, private.New(), state)
	if err != nil {
		return nil, err
	}
	for _, of := range []func(*M) []hold.Path{l.definition.LivesOn, l.definition.Needs} {
		if of != nil {
			paths = append(paths, of(model)...)
		}
	}
	return paths, nil
}

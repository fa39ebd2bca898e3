package framework

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/list"
	"github.com/hashicorp/terraform-plugin-framework/list/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/importid"
	"github.com/datatier/terraform-provider-datatier/names"
)

var _ list.ListResourceWithConfigure = listResource[client.Client, struct{}, struct{}]{}

// ListFilter is a string argument of a list resource.
type ListFilter struct {
	Name, Description string
	Required          bool
}

// Filter holds the values of the list filters. One that is unset is empty.
type Filter map[string]string

type listResource[C client.Client, M, O any] struct {
	resource *managedResource[C, M, O]
}

func (l listResource[C, M, O]) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	l.resource.Metadata(ctx, req, resp)
}

func (l listResource[C, M, O]) ListResourceConfigSchema(_ context.Context, _ list.ListResourceSchemaRequest, resp *list.ListResourceSchemaResponse) {
	r := l.resource
	attributes := map[string]schema.Attribute{names.AttrServer: schema.StringAttribute{MarkdownDescription: serverDescription, Optional: true}}
	if slices.Contains(r.definition.Key, names.AttrName) {
		attributes[names.AttrNamePrefix] = schema.StringAttribute{MarkdownDescription: "Lists only those whose `name` starts with this.", Optional: true}
	}
	for _, filter := range r.definition.ListFilters {
		attributes[filter.Name] = schema.StringAttribute{MarkdownDescription: filter.Description, Required: filter.Required, Optional: !filter.Required}
	}
	resp.Schema = schema.Schema{
		MarkdownDescription: fmt.Sprintf("Finds what can be imported as `%s`, leaving out the server's built-in objects.", r.name),
		Attributes:          attributes,
	}
}

func (l listResource[C, M, O]) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	l.resource.Configure(ctx, req, resp)
}

func (l listResource[C, M, O]) List(ctx context.Context, req list.ListRequest, stream *list.ListResultsStream) {
	config := split(req.Config.Raw)
	stream.Results = func(push func(list.ListResult) bool) {
		ctx, operation := begin(ctx)
		operation.memory[importing] = marked
		var count int64
		wanted := true
		err := l.each(ctx, config, func(state values) bool {
			result := req.NewListResult(ctx)
			result.DisplayName = importid.Format(l.resource.keyParts(state)...)
			// The import block is generated too, so this identity keeps its marks.
			result.Identity.Raw = l.resource.identity(state).join(identityType(result.Identity))
			if req.IncludeResource {
				result.Resource.Raw = state.join(l.resource.objectType)
			}
			count++
			wanted = push(result)
			return wanted && count != req.Limit
		})

		last := list.ListResult{Diagnostics: operation.warnings}
		report(&last.Diagnostics, l.resource.summary("List"), fmt.Sprintf("Server %q", config.serverName()), err)
		if wanted && len(last.Diagnostics) > 0 {
			push(last)
		}
	}
}

// each passes on the state of each object as it arrives, until yield returns false.
func (l listResource[C, M, O]) each(ctx context.Context, config values, yield func(values) bool) error {
	r := l.resource
	server, err := r.server(config)
	if err != nil {
		return err
	}
	blank := r.blank.with(values{names.AttrServer: text(server.name)})
	model, err := r.codec.decode(ctx, blank)
	if err != nil {
		return err
	}
	filter := Filter{}
	for _, definition := range r.definition.ListFilters {
		filter[definition.Name] = config.text(definition.Name)
	}

	started := false
	return server.Do(ctx, func(c C) error {
		for object, err := range r.definition.List(ctx, c, filter) {
			if started && client.IsTransient(err) {
				// Starting again would repeat results.
				return client.Errorf(nil, "the listing broke off: %v", err)
			}
			if err != nil {
				return err
			}
			state, err := r.flatten(ctx, object, *model, blank)
			if err != nil {
				return err
			}
			if !strings.HasPrefix(state.text(names.AttrName), config.text(names.AttrNamePrefix)) {
				continue
			}
			if state, err = r.protect(ctx, object, state); err != nil {
				return err
			}
			if started = true; !yield(state) {
				break
			}
		}
		return nil
	})
}

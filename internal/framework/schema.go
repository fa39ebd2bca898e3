package framework

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/hashicorp/terraform-plugin-framework-timeouts/resource/timeouts"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/setdefault"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringdefault"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/internal/framework/verbatim"
	"github.com/datatier/terraform-provider-datatier/names"
)

// schemaVersion is that of every resource type's state.
const schemaVersion = 1

// schemas returns the type's whole schema, and the part of it that the model has.
func (d Resource[C, M, O]) schemas() (whole, fields schema.Schema) {
	whole = d.Schema
	whole.Version = schemaVersion
	whole.Attributes = d.sharedAttributes()
	maps.Copy(whole.Attributes, d.Schema.Attributes)
	whole.Blocks = map[string]schema.Block{names.AttrTimeouts: d.timeoutsBlock()}
	maps.Copy(whole.Blocks, d.Schema.Blocks)

	inModel := slices.AppendSeq(slices.Clone(d.Exposed), maps.Keys(d.Schema.Attributes))
	if d.Authoritative {
		inModel = append(inModel, names.AttrAdoptExisting, names.AttrDrift)
	}
	for _, s := range d.Secrets {
		maps.Copy(whole.Attributes, s.Attributes())
		inModel = append(inModel, s.Name)
	}
	fields = schema.Schema{Attributes: map[string]schema.Attribute{}, Blocks: d.Schema.Blocks}
	for _, name := range inModel {
		fields.Attributes[name] = whole.Attributes[name]
	}

	// Descriptions say what the definition declares, so that the two cannot disagree.
	for _, name := range d.replacing() {
		attribute.Append(whole, name, "Changing it replaces the resource.")
	}
	for _, name := range d.Opaque {
		attribute.Append(whole, name, "The prefix `"+verbatim.Mark+"` is dropped before JSON.")
	}
	return whole, fields
}

// replacing lists the attributes whose change always replaces the object.
func (d Resource[C, M, O]) replacing() []string {
	return client.Without(slices.Concat([]string{names.AttrServer}, d.Key, d.Replace), d.MutableKey)
}

// stateOnly lists the attributes whose change calls nothing.
func (d Resource[C, M, O]) stateOnly() []string {
	flags := []string{
		names.AttrSkipDestroy, names.AttrAdoptExisting, names.AttrForceDestroy, names.AttrAllowDataLoss,
		names.AttrRestoredAt, names.AttrTimeouts,
	}
	for _, s := range d.Secrets {
		flags = append(flags, s.IgnoreDrift())
	}
	return append(flags, d.StateOnly...)
}

func (d Resource[C, M, O]) sharedAttributes() map[string]schema.Attribute {
	server := attribute.OptionalString(servers.Description, stringvalidator.LengthAtLeast(1))
	server.Computed, server.Default = true, stringdefault.StaticString(names.DefaultServer)
	attributes := map[string]schema.Attribute{
		names.AttrServer: server,
		names.AttrSkipDestroy: attribute.Bool("Whether destroying the resource only forgets it, "+
			"and leaves it on the server. Apply it before it is needed.", false),
	}
	if d.Kind == Named {
		attributes[names.AttrAdoptExisting] = attribute.Bool("Whether to take over and update an object "+
			"that exists already, instead of failing.", false)
	}
	if d.Authoritative {
		attributes[names.AttrAdoptExisting] = attribute.Bool("Whether creating it may revoke access that is there already. "+
			"Otherwise the plan fails, and lists that access.", false)
		attributes[names.AttrDrift] = schema.SetAttribute{
			MarkdownDescription: "Each way in which the server differs from this resource, in words. " +
				"A plan shows these being removed, and the apply mends them.",
			ElementType: types.StringType,
			Computed:    true,
			Default:     setdefault.StaticValue(types.SetValueMust(types.StringType, nil)),
		}
	}
	if d.Contents != nil {
		attributes[names.AttrForceDestroy] = attribute.Bool("Whether it may be destroyed or replaced while it "+
			"holds data, which is then lost. Apply it before it is needed.", false)
	}
	if d.restorable() {
		attributes[names.AttrRestoredAt] = attribute.ComputedString("When it was last written again because a change to " +
			"another resource took it away, in RFC 3339. A plan shows it as unknown when the apply may do that.")
	}
	if d.Discards != nil {
		attributes[names.AttrAllowDataLoss] = attribute.Bool("Whether a change to it may discard data that is held "+
			"now. Otherwise such a change fails the plan. For a destroy, apply it before it is needed.", false)
	}
	return attributes
}

func (d Resource[C, M, O]) timeoutsBlock() schema.Block {
	describe := func(verb string) string {
		return fmt.Sprintf("How long %s may take. Defaults to `%q`.", verb, convert.FormatDuration(d.Timeout))
	}
	return timeouts.Block(context.Background(), timeouts.Opts{
		Create: true, CreateDescription: describe("creating"),
		Update: true, UpdateDescription: describe("updating"),
		Delete: true, DeleteDescription: describe("deleting"),
	})
}

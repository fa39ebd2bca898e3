package rabbitmq

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_rabbitmq_exchange")
func newExchangeResource() framework.Type[*rabbitmq.Client] {
	var r exchangeResource
	return framework.Resource[*rabbitmq.Client, exchangeResourceModel, rabbitmq.Exchange]{
		Schema:      r.schema(),
		Key:         []string{attrVhost, names.AttrName},
		Replace:     []string{attrType, attrDurable, attrAutoDelete, attrInternal},
		ReplaceIf:   r.replaceIf,
		Find:        r.find,
		Flatten:     flattenExchange,
		Create:      r.create,
		Delete:      r.delete,
		List:        r.list,
		ListFilters: vhostFilter(),
		LivesOn:     func(m *exchangeResourceModel) []hold.Path { return inVhost(m.Vhost) },
		Contents:    r.contents,
		Container:   func(m *exchangeResourceModel) string { return m.Vhost.ValueString() },
		Check:       r.check,
		Swap:        r.swap,
		Opaque:      []string{attrArguments},
	}
}

type exchangeResource struct{}

type exchangeResourceModel struct {
	Vhost      types.String     `tfsdk:"vhost"`
	Name       types.String     `tfsdk:"name"`
	Type       semantic.Keyword `tfsdk:"type"`
	Durable    types.Bool       `tfsdk:"durable"`
	AutoDelete types.Bool       `tfsdk:"auto_delete"`
	Internal   types.Bool       `tfsdk:"internal"`
	Arguments  table            `tfsdk:"arguments"`
}

func (exchangeResource) schema() schema.Schema {
	exchangeType := attribute.String(
		"How it routes: `direct`, `fanout`, `topic`, `headers`, or a plugin's type such as `x-consistent-hash`.", "direct",
		attribute.Check(checkExchangeType))
	exchangeType.CustomType = semantic.Type[semantic.Caseless]{}

	return schema.Schema{
		MarkdownDescription: "An exchange. The server changes nothing about one in place. A replacement under the same " +
			"name keeps its bindings, applications' too; a message published in that instant is not routed. A destroy drops " +
			"its bindings, and leaves the topic permissions on it.\n\n" +
			"Without `force_destroy`, an exchange is neither destroyed nor replaced while it delays messages, or while " +
			"messages wait for one of its federation links.",
		Attributes: map[string]schema.Attribute{
			attrVhost:      vhostAttribute(),
			names.AttrName: attribute.RequiredString("The exchange's name.", validDeclaredName()),
			attrType:       exchangeType,
			attrDurable:    attribute.Bool("Whether it survives a restart.", true),
			attrAutoDelete: attribute.Bool("Whether the server deletes it when its last binding goes.", false),
			attrInternal:   attribute.Bool("Whether only other exchanges may publish to it.", false),
			attrArguments: tableAttribute(
				"Optional arguments, such as `alternate-exchange`. Changing them replaces the resource."),
		},
	}
}

func (exchangeResource) replaceIf(prior, plan *exchangeResourceModel) []string {
	return replaceIfArgumentsDiffer(prior.Arguments, plan.Arguments)
}

func (exchangeResource) check(
	_ context.Context, c *rabbitmq.Client, change framework.Change[exchangeResourceModel],
) error {
	const localRandom = "x-local-random"
	if change.Planned == nil || change.Planned.Type.Canonical() != localRandom {
		return nil
	}
	return report.AttributeError(attrType, c.Product().Require("4.0", "the type "+localRandom))
}

func (exchangeResource) contents(
	ctx context.Context, c *rabbitmq.Client, change framework.Change[exchangeResourceModel],
) (framework.Contents, error) {
	ctx = countingFor(ctx, change)
	exchange, err := findExchange(ctx, c, change.Prior.Vhost.ValueString(), change.Prior.Name.ValueString())
	if err != nil {
		return framework.Contents{}, err
	}
	if held, err := describeDelayedMessages(ctx, c, exchange); held != "" || err != nil {
		return framework.Contents{Held: held}, err
	}
	discards, err := c.ListExchangeDiscards(ctx, exchange)
	if len(discards) == 0 {
		return framework.Contents{}, err
	}
	return framework.Contents{Held: describeMessages(discards[0])}, nil
}

func (exchangeResource) find(
	ctx context.Context, c *rabbitmq.Client, model *exchangeResourceModel,
) (rabbitmq.Exchange, error) {
	return findExchange(ctx, c, model.Vhost.ValueString(), model.Name.ValueString())
}

func (exchangeResource) create(ctx context.Context, c *rabbitmq.Client, plan *exchangeResourceModel) error {
	return c.DeclareExchange(ctx, expandExchange(plan))
}

func (exchangeResource) swap(ctx context.Context, c *rabbitmq.Client, prior, plan *exchangeResourceModel) error {
	orphans, err := c.ReplaceExchange(ctx, expandExchange(prior), expandExchange(plan))
	warnOfOrphans(ctx, orphans)
	return err
}

func (exchangeResource) delete(ctx context.Context, c *rabbitmq.Client, state *exchangeResourceModel) error {
	return c.DeleteExchange(ctx, state.Vhost.ValueString(), state.Name.ValueString())
}

func (exchangeResource) list(
	ctx context.Context, c *rabbitmq.Client, filter framework.Filter,
) client.Listing[rabbitmq.Exchange] {
	return listExchanges(ctx, c, filter[attrVhost], filter[names.AttrNamePrefix])
}

// checkExchangeType catches a typing error before a replacement has deleted the old exchange.
func checkExchangeType(word string) error {
	lower := strings.ToLower(word)
	if slices.Contains([]string{"direct", "fanout", "topic", "headers"}, lower) || strings.HasPrefix(lower, "x-") {
		return nil
	}
	return fmt.Errorf(`%q is not direct, fanout, topic or headers, nor a plugin's type, which starts with "x-"`, word)
}

func describeDelayedMessages(ctx context.Context, c *rabbitmq.Client, exchange rabbitmq.Exchange) (string, error) {
	messages, err := c.CountDelayedMessages(ctx, exchange)
	if messages == 0 {
		return "", err
	}
	return fmt.Sprintf("%s in exchange %q", report.Count(messages, "delayed message", "delayed messages"),
		exchange.Name), nil
}

func expandExchange(m *exchangeResourceModel) rabbitmq.Exchange {
	return rabbitmq.Exchange{
		Vhost:      m.Vhost.ValueString(),
		Name:       m.Name.ValueString(),
		Type:       m.Type.Canonical(),
		Durable:    m.Durable.ValueBool(),
		AutoDelete: m.AutoDelete.ValueBool(),
		Internal:   m.Internal.ValueBool(),
		Arguments:  expandTable(m.Arguments),
	}
}

func flattenExchange(_ context.Context, exchange rabbitmq.Exchange, m *exchangeResourceModel) error {
	m.Vhost = types.StringValue(exchange.Vhost)
	m.Name = types.StringValue(exchange.Name)
	m.Type = semantic.NewKeyword(exchange.Type)
	m.Durable = types.BoolValue(exchange.Durable)
	m.AutoDelete = types.BoolValue(exchange.AutoDelete)
	m.Internal = types.BoolValue(exchange.Internal)
	m.Arguments = flattenTable(m.Arguments, exchange.Arguments)
	return nil
}

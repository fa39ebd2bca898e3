package valkey

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/names"
)

var entryID = regexp.MustCompile(`^(\$|\d+(-\d+)?)$`)

// @Resource("datatier_valkey_consumer_group")
func newConsumerGroupResource() framework.Type[*valkey.Client] {
	var r consumerGroupResource
	return framework.Resource[*valkey.Client, consumerGroupResourceModel, valkey.Group]{
		Schema:    r.schema(),
		Key:       []string{names.AttrDatabase, attrStream, names.AttrName},
		StateOnly: []string{attrStartID},
		Find:      findConsumerGroup,
		List:      r.list,
		ListFilters: []framework.ListFilter{
			{Name: names.AttrDatabase, Description: "Lists only those in the database of this number."},
			{Name: attrStream, Description: "Lists only those of the stream with this key."},
		},
		DefaultKey: r.defaultKey,
		Flatten:    flattenConsumerGroup,
		Contents:   r.contents,
		Container:  func(model *consumerGroupResourceModel) string { return model.Stream.ValueString() },
		Create:     r.create,
		Delete:     r.delete,
	}
}

type consumerGroupResource struct{}

type consumerGroupResourceModel struct {
	Database types.String `tfsdk:"database"`
	Stream   types.String `tfsdk:"stream"`
	Name     types.String `tfsdk:"name"`
	StartID  types.String `tfsdk:"start_id"`
}

func (consumerGroupResource) schema() schema.Schema {
	return schema.Schema{
		MarkdownDescription: "A consumer group of a stream in Valkey or Redis. " +
			"The stream is created, empty, if there is none, and stays when the group is destroyed. " +
			"A group is destroyed or replaced only with `force_destroy` while it has " +
			"entries that are unacknowledged or still to read, " +
			"since nothing else records which those are. " +
			"A destroy also passes if the server's `force_destroy` lists the stream. " +
			"Its list resource scans every key to find the streams.",
		Attributes: map[string]schema.Attribute{
			names.AttrDatabase: attribute.LeftToServer(attribute.OptionalString(databaseDescription, validDatabase())),
			attrStream:         attribute.RequiredString("The stream's key.", stringvalidator.LengthAtLeast(1)),
			names.AttrName:     attribute.RequiredString("The group's name.", stringvalidator.LengthAtLeast(1)),
			attrStartID: attribute.OptionalString("The entry after which a new group starts to read: "+
				"`0` for the whole stream, or an entry's ID. Defaults to `$`, for new entries only. "+
				"It counts only when the group is created: changing it never moves a group that exists.",
				stringvalidator.RegexMatches(entryID, `must be "$", "0" or an entry's ID, such as "1700000000000-0"`)),
		},
	}
}

func (consumerGroupResource) defaultKey(c *valkey.Client, plan *consumerGroupResourceModel) {
	plan.Database = types.StringValue(strconv.Itoa(c.Database()))
}

func (consumerGroupResource) create(ctx context.Context, c *valkey.Client, plan *consumerGroupResourceModel) error {
	key, err := expandGroupKey(c, plan)
	if err != nil {
		return err
	}
	plan.Database = types.StringValue(strconv.Itoa(key.Database))
	return c.CreateGroup(ctx, key, cmp.Or(plan.StartID.ValueString(), "$"))
}

func (consumerGroupResource) delete(ctx context.Context, c *valkey.Client, state *consumerGroupResourceModel) error {
	key, err := expandGroupKey(c, state)
	if err != nil {
		return err
	}
	return c.DeleteGroup(ctx, key)
}

func (consumerGroupResource) list(ctx context.Context, c *valkey.Client, filter framework.Filter) client.Listing[valkey.Group] {
	database, stream := filter[names.AttrDatabase], filter[attrStream]
	return client.Filter(c.ListGroups(ctx), func(group valkey.Group) bool {
		wanted := (database == "" || database == strconv.Itoa(group.Database)) && (stream == "" || stream == group.Stream)
		return wanted && canGenerate(ctx, "consumer group", group.Stream, group.Name)
	})
}

func (consumerGroupResource) contents(
	ctx context.Context, c *valkey.Client, change framework.Change[consumerGroupResourceModel],
) (framework.Contents, error) {
	key, err := expandGroupKey(c, change.Prior)
	if err != nil {
		return framework.Contents{}, err
	}
	// A refresh's shared listing would be out of date.
	group, err := c.FindGroup(ctx, key)
	return framework.Contents{Held: describeGroup(group)}, err
}

// describeGroup counts unread entries too. They stay in the stream, but a new group would skip them.
func describeGroup(group valkey.Group) string {
	var held []string
	if group.Pending > 0 {
		held = append(held, report.Count(group.Pending, "unacknowledged entry", "unacknowledged entries"))
	}
	if group.Lag != 0 {
		unread := "uncounted entries"
		if group.Lag != valkey.UnknownLag {
			unread = report.Count(group.Lag, "entry", "entries")
		}
		held = append(held, fmt.Sprintf("its position, %s, with %s still to read", group.LastDelivered, unread))
	}
	return strings.Join(held, " and ")
}

func flattenConsumerGroup(_ context.Context, group valkey.Group, model *consumerGroupResourceModel) error {
	model.Database = types.StringValue(strconv.Itoa(group.Database))
	model.Stream = types.StringValue(group.Stream)
	model.Name = types.StringValue(group.Name)
	return nil
}

func findConsumerGroup(ctx context.Context, c *valkey.Client, model *consumerGroupResourceModel) (valkey.Group, error) {
	key, err := expandGroupKey(c, model)
	if err != nil {
		return valkey.Group{}, err
	}
	return findGroupByKey(ctx, c, key)
}

func expandGroupKey(c *valkey.Client, model *consumerGroupResourceModel) (valkey.GroupKey, error) {
	database, err := expandDatabase(c, model.Database)
	return valkey.GroupKey{Database: database, Stream: model.Stream.ValueString(), Name: model.Name.ValueString()}, err
}

package nats

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// storeModel is what streams, key-value buckets and object stores have in common, all three being streams.
type storeModel struct {
	Name             types.String     `tfsdk:"name"`
	Description      types.String     `tfsdk:"description"`
	Metadata         types.Map        `tfsdk:"metadata"`
	Storage          semantic.Keyword `tfsdk:"storage"`
	Replicas         types.Int64      `tfsdk:"replicas"`
	PlacementCluster types.String     `tfsdk:"placement_cluster"`
	PlacementTags    types.Set        `tfsdk:"placement_tags"`
}

// withStoreAttributes adds storeModel's attributes, apart from the name.
func withStoreAttributes(attributes map[string]schema.Attribute) map[string]schema.Attribute {
	maps.Copy(attributes, map[string]schema.Attribute{
		names.AttrDescription: descriptionAttribute(),
		attrMetadata:          metadataAttribute(),
		attrStorage:           choiceAttribute("Where the data is kept.", nats.StorageFile, nats.StorageMemory),
		attrReplicas: attribute.Int64(
			"How many servers of the cluster hold a copy, from 1 to 5. "+
				"A change waits until the copies on the servers that are up are complete.",
			1, int64validator.Between(1, maxReplicas)),
		"placement_cluster": attribute.OptionalString(
			"The cluster to keep the data in. A change moves it, and waits for that."),
		"placement_tags": attribute.StringSet(
			"The tags that each server with a copy must have. A change moves the data, and waits for that.",
			stringvalidator.LengthAtLeast(1)),
	})
	return attributes
}

func (m *storeModel) expand(config *nats.StreamConfig) {
	config.Description = m.Description.ValueString()
	config.Metadata = config.Metadata.WithUser(convert.StringMap(m.Metadata))
	config.Storage = m.Storage.Canonical()
	config.Replicas = m.Replicas.ValueInt64()
	config.Placement = nats.Placement{
		Cluster: m.PlacementCluster.ValueString(),
		Tags:    keepOrder(config.Placement.Tags, convert.Strings(m.PlacementTags)),
	}
}

func (m *storeModel) flatten(name string, config nats.StreamConfig) {
	m.Name = types.StringValue(name)
	m.Description = convert.OptionalString(m.Description, config.Description)
	m.Metadata = convert.OptionalMap(m.Metadata, config.Metadata.User())
	m.Storage = semantic.NewKeyword(config.Storage)
	m.Replicas = types.Int64Value(config.Replicas)
	m.PlacementCluster = convert.OptionalString(m.PlacementCluster, config.Placement.Cluster)
	m.PlacementTags = convert.OptionalSet(m.PlacementTags, config.Placement.Tags)
}

// keepOrder returns stored if it is the wanted set. The server takes reordered tags for a move.
func keepOrder(stored, wanted []string) []string {
	if added, removed := convert.Difference(stored, wanted); len(added)+len(removed) == 0 {
		return stored
	}
	return wanted
}

// updateStore changes a stream, and waits for what the change sets in motion.
func updateStore(ctx context.Context, c *nats.Client, stream string, change func(*nats.StreamConfig) error) error {
	var moved bool
	if err := c.UpdateStream(ctx, stream, func(config *nats.StreamConfig) error {
		replicas, placement := config.Replicas, config.Placement
		err := change(config)
		moved = config.Replicas != replicas ||
			config.Placement.Cluster != placement.Cluster || !slices.Equal(config.Placement.Tags, placement.Tags)
		return err
	}); err != nil {
		return err
	}
	return waitStreamSettled(ctx, c, stream, moved)
}

// followMaxAge sets max_age. A duplicate window that the server chose, or that no
// longer fits, is left for it to choose again.
func followMaxAge(config *nats.StreamConfig, maxAge time.Duration) {
	chosen := config.DuplicateWindow == config.MaxAge && config.MaxAge < nats.DefaultDuplicateWindow
	if maxAge != config.MaxAge && (chosen || maxAge > 0 && config.DuplicateWindow > maxAge) {
		config.DuplicateWindow = 0
	}
	config.MaxAge = maxAge
}

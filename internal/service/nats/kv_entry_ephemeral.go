package nats

import (
	"context"
	"encoding/base64"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/payload"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Ephemeral("datatier_nats_kv_entry")
func newKVEntryEphemeral() framework.Type[*nats.Client] {
	secret := func(description string) schema.StringAttribute {
		return schema.StringAttribute{MarkdownDescription: description, Computed: true, Sensitive: true}
	}
	return framework.Ephemeral[*nats.Client, kvEntryValue]{
		Description: "The present value of one key, which stays out of plans and state. " +
			"A key that is absent, deleted or expired is an error.",
		Arguments: map[string]schema.Attribute{
			attrBucket: attribute.RequiredString("The bucket that holds it.", validBucket()),
			attrKey:    attribute.RequiredString("The key.", attribute.Check(nats.CheckKey)),
			attrRevision: attribute.OptionalInt64("The oldest revision to accept. For a key that this configuration writes, "+
				"set it to the resource's `revision`. That is unknown until the write is done, which makes the read wait for it; "+
				"`depends_on` does not.", int64validator.AtLeast(1)),
		},
		Results: map[string]schema.Attribute{
			payload.Text:   secret("The value, or null if it is not text."),
			payload.Base64: secret("The value in base64."),
		},
		Read: readKVEntryValue,
	}
}

type kvEntryValue struct {
	Text   *string `tfsdk:"value"`
	Base64 string  `tfsdk:"value_base64"`
}

func readKVEntryValue(ctx context.Context, c *nats.Client, config framework.Arguments) (*kvEntryValue, error) {
	// This asks the leader, where a listing may take a replica's word.
	entry, err := c.FindEntry(ctx, config.String(attrBucket), config.String(attrKey))
	if err != nil {
		return nil, err
	}
	if oldest := config.Int64(attrRevision); entry.Revision < oldest {
		return nil, report.AttributeError(attrRevision,
			client.Errorf(nil, "key %q is at revision %d, which is older than %d", entry.Key, entry.Revision, oldest).
				WithRemedy("Give the revision of this very key. If its bucket has been made again, plan again."))
	}
	value := &kvEntryValue{Base64: base64.StdEncoding.EncodeToString(entry.Value)}
	if text := string(entry.Value); convert.IsText(text) {
		value.Text = &text
	}
	return value, nil
}

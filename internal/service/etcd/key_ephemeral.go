package etcd

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/etcd"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

// @Ephemeral("datatier_etcd_key")
func newKeyEphemeral() framework.Type[*etcd.Client] {
	secret := func(description string) schema.Attribute {
		return schema.StringAttribute{MarkdownDescription: description, Computed: true, Sensitive: true}
	}
	return framework.Ephemeral[*etcd.Client, keyEphemeralResult]{
		Description: "Reads the present value of one key, and keeps it out of plans and state. " +
			"It fails if there is no such key.",
		Arguments: map[string]schema.Attribute{
			attrKey: attribute.RequiredString("The key.", stringvalidator.LengthAtLeast(1)),
			attrRevision: attribute.OptionalInt64("The `revision` of the `datatier_etcd_key` resource that writes the key. " +
				"It is unknown while a write is planned, so Terraform reads only after that. An older value is an error."),
		},
		Results: map[string]schema.Attribute{
			attrValue:       secret("The value, or null if it is not text."),
			attrValueBase64: secret("The value in base64."),
		},
		Read: openKey,
	}
}

type keyEphemeralResult struct {
	Value       types.String `tfsdk:"value"`
	ValueBase64 types.String `tfsdk:"value_base64"`
}

func openKey(ctx context.Context, c *etcd.Client, config framework.Arguments) (*keyEphemeralResult, error) {
	// A refresh's shared listing would be out of date.
	key, err := c.FindKey(ctx, config.String(attrKey))
	if err != nil {
		return nil, err
	}
	if wanted := config.Int64(attrRevision); key.ModRevision < wanted {
		return nil, report.AttributeError(attrRevision,
			client.Errorf(nil, "key %q was last written at revision %d, which is before %d", key.Name, key.ModRevision, wanted).
				WithRemedy("Give it the revision of the same key on the same server, and plan with a refresh."))
	}
	described := describeKey(key)
	return &keyEphemeralResult{Value: described.Value, ValueBase64: described.ValueBase64}, nil
}

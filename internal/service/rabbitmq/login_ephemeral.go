package rabbitmq

import (
	"context"

	"github.com/hashicorp/terraform-plugin-framework-validators/setvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/rabbitmq"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/login"
)

// @Ephemeral("datatier_rabbitmq_login")
func newLoginEphemeral() framework.Type[*rabbitmq.Client] {
	var l loginEphemeral
	return login.Login[*rabbitmq.Client, loginEphemeralModel]{
		Schema: l.schema(),
		Create: l.create,
		Renew:  l.renew,
		Drop:   l.drop,
		List:   l.list,
	}
}

type loginEphemeral struct{}

type loginEphemeralModel struct {
	Tags        types.Set  `tfsdk:"tags"`
	Permissions types.List `tfsdk:"permission"`
}

type loginPermissionModel struct {
	Vhost     types.String `tfsdk:"vhost"`
	Configure types.String `tfsdk:"configure"`
	Write     types.String `tfsdk:"write"`
	Read      types.String `tfsdk:"read"`
}

func (loginEphemeral) schema() schema.Schema {
	pattern := func(description string) schema.StringAttribute {
		return schema.StringAttribute{
			MarkdownDescription: description + " A regular expression; unset, it matches nothing.",
			Optional:            true,
		}
	}
	return schema.Schema{
		MarkdownDescription: "A user that lasts for one Terraform run. Closing it deletes the user, which ends its " +
			"connections. RabbitMQ expires no user: one that a killed run left behind works until the next login is opened " +
			"after its expiry, which a tag records.",
		Attributes: map[string]schema.Attribute{
			attrTags: schema.SetAttribute{
				MarkdownDescription: "The user's tags, such as `management` or `monitoring`.",
				ElementType:         types.StringType,
				Optional:            true,
				Validators:          []validator.Set{setvalidator.NoNullValues(), setvalidator.ValueStringsAre(validTag())},
			},
		},
		Blocks: map[string]schema.Block{
			"permission": schema.ListNestedBlock{
				MarkdownDescription: "Access to one vhost. One that does not exist yet is passed over, as a login " +
					"is opened at plan too.",
				NestedObject: schema.NestedBlockObject{Attributes: map[string]schema.Attribute{
					attrVhost:     attribute.OptionalString(optionalVhostDescription, validName()),
					attrConfigure: pattern(configureDescription),
					attrWrite:     pattern(writeDescription),
					attrRead:      pattern(readDescription),
				}},
			},
		},
	}
}

func (loginEphemeral) create(
	ctx context.Context, c *rabbitmq.Client, config *loginEphemeralModel, account login.Account,
) error {
	permissions, err := convert.Objects[loginPermissionModel](ctx, config.Permissions)
	if err != nil {
		return err
	}
	user := rabbitmq.User{
		Name: account.Username,
		Tags: append(convert.Strings(config.Tags), rabbitmq.ExpiryTag(account.ExpiresAt)),
	}
	if err := c.CreateGeneratedUser(ctx, user, account.Password); err != nil {
		return err
	}
	for _, permission := range permissions {
		err := c.PutPermission(ctx, rabbitmq.Permission{
			Vhost:     vhostOrDefault(permission.Vhost),
			User:      user.Name,
			Configure: permission.Configure.ValueString(),
			Write:     permission.Write.ValueString(),
			Read:      permission.Read.ValueString(),
		})
		if client.IgnoreNotFound(err) != nil {
			return err
		}
	}
	return nil
}

func (loginEphemeral) renew(ctx context.Context, c *rabbitmq.Client, account login.Account) error {
	return c.SetUserExpiry(ctx, account.Username, account.ExpiresAt)
}

func (loginEphemeral) drop(ctx context.Context, c *rabbitmq.Client, account login.Account) error {
	return dropUser(ctx, c, account.Username)
}

func (loginEphemeral) list(ctx context.Context, c *rabbitmq.Client) client.Listing[login.Account] {
	return client.Stream(func(yield func(login.Account) bool) error {
		for user, err := range c.ListUsers(ctx) {
			if err != nil || !yield(login.Account{Username: user.Name, ExpiresAt: user.ExpiresAt()}) {
				return err
			}
		}
		return nil
	})
}

// Package valkey holds the types for Valkey and Redis.
package valkey

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/valkey"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*valkey.Client] {
	return framework.Service[*valkey.Client]{
		Service: names.Valkey,
		URLDescription: "`valkey://user:password@host:6379/0` or `redis://`, without TLS; " +
			"`valkeys://` or `rediss://`, with verified TLS; or `unix:///path`. " +
			"It may name any node of a cluster or of a primary with replicas. " +
			"For Sentinel, name a Sentinel and add `?master_set=<name>`. " +
			"Each `addr=host:port` parameter adds an address to try. The server must be Valkey, or Redis 7.2 or later.",
		Options: map[string]schema.Attribute{
			attrNodes: schema.ListAttribute{
				MarkdownDescription: "Every node that holds data, as `host:port`, in place of those that the server advertises. " +
					"Set it where the advertised addresses cannot be reached, " +
					"or so that a replica which is disconnected from its primary is not overlooked.",
				ElementType: types.StringType,
				Optional:    true,
				Validators: []validator.List{
					listvalidator.SizeAtLeast(1), listvalidator.NoNullValues(), listvalidator.UniqueValues(),
					listvalidator.ValueStringsAre(attribute.Check(valkey.CheckAddress)),
				},
			},
			attrRewriteConfig: schema.BoolAttribute{
				MarkdownDescription: "Whether to run `CONFIG REWRITE` after a change, so that settings, " +
					"and users where there is no ACL file, survive a restart. " +
					"It writes every setting into the node's configuration file. Leave it off if something else manages that file, " +
					"or if users are declared in a file that it includes: the node would not start again. Defaults to `false`.",
				Optional: true,
			},
			attrSentinelUsername: schema.StringAttribute{
				MarkdownDescription: "The user to log in to Sentinels as. " +
					"With neither this nor `sentinel_password`, the server's login is tried, and then none.",
				Optional: true,
			},
			attrSentinelPassword: schema.StringAttribute{
				MarkdownDescription: "The password for Sentinels.", Optional: true, Sensitive: true,
			},
		},
		NewClient: func(settings client.Settings, options framework.Options) (*valkey.Client, error) {
			return valkey.New(settings, valkey.Options{
				Nodes:            options.Strings(attrNodes),
				RewriteConfig:    options.Bool(attrRewriteConfig),
				SentinelUsername: options.String(attrSentinelUsername),
				SentinelPassword: options.String(attrSentinelPassword),
			})
		},
		Sweepers: sweepers(),
	}
}

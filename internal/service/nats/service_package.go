// Package nats holds the types that manage NATS JetStream.
package nats

import (
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/nats"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*nats.Client] {
	return framework.Service[*nats.Client]{
		Service: names.NATS,
		URLDescription: "One or more servers of a cluster, separated by commas, each as " +
			"`nats://[user:password@]host[:port]` or `nats://token@host[:port]`. " +
			"`tls://` and `wss://` demand verified TLS; `nats://` uses it if the server demands it, and `ws://` never. " +
			"Servers that the cluster advertises are tried too.",
		Options: map[string]schema.Attribute{
			"token": schema.StringAttribute{
				MarkdownDescription: "The token to log in with. Wins over the URL. " +
					"A `password` or `password_command` with no user name is sent as a token too.",
				Optional:  true,
				Sensitive: true,
				Validators: []validator.String{
					stringvalidator.ConflictsWith(sibling(names.SettingUsername), sibling(names.SettingPassword), sibling("password_command")),
				},
			},
			"credentials": schema.StringAttribute{
				MarkdownDescription: "The text of a `.creds` file: a user's JWT and seed.",
				Optional:            true,
				Sensitive:           true,
				Validators:          []validator.String{stringvalidator.ConflictsWith(sibling("nkey"))},
			},
			"nkey": schema.StringAttribute{MarkdownDescription: "The seed of a user's NKey, which starts with `SU`.",
				Optional: true, Sensitive: true},
			"domain": schema.StringAttribute{
				MarkdownDescription: "The JetStream domain to manage, such as a leaf node's. " +
					"Defaults to that of the server in `url`.",
				Optional:   true,
				Validators: []validator.String{stringvalidator.ConflictsWith(sibling("api_prefix"))},
			},
			"api_prefix": schema.StringAttribute{MarkdownDescription: "The prefix under which this account imports " +
				"another's JetStream API, in place of `$JS.API`.", Optional: true},
			"inbox_prefix": schema.StringAttribute{MarkdownDescription: "The prefix of the subjects that replies arrive on, " +
				"for a user who may not subscribe to all of `_INBOX`.", Optional: true},
			"tls_handshake_first": schema.BoolAttribute{
				MarkdownDescription: "Whether to start TLS before the server's greeting, as a server with `handshake_first` or a " +
					"proxy that ends TLS expects. Defaults to `false`.",
				Optional: true,
			},
		},
		NewClient: func(settings client.Settings, options framework.Options) (*nats.Client, error) {
			return nats.New(settings, nats.Options{
				Token:             options.String("token"),
				Credentials:       options.String("credentials"),
				NKeySeed:          options.String("nkey"),
				Domain:            options.String("domain"),
				APIPrefix:         options.String("api_prefix"),
				InboxPrefix:       options.String("inbox_prefix"),
				TLSHandshakeFirst: options.Bool("tls_handshake_first"),
			})
		},
		Sweepers: sweepers(),
		Moves:    moves(),
	}
}

func sibling(name string) path.Expression { return path.MatchRelative().AtParent().AtName(name) }

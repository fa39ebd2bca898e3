package servers

import (
	"fmt"
	"maps"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/listvalidator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/names"
)

// Block is the provider block of one service.
type Block struct {
	Service        names.Service
	URLDescription string
	// Options are the settings that only this service has.
	Options map[string]schema.Attribute
}

// Schema returns the repeatable block.
func (b Block) Schema() schema.Block {
	attributes := map[string]schema.Attribute{
		names.AttrName: attribute.OptionalString("What a resource's `server` refers to. Defaults to `\"default\"`. The "+
			"variables of any other server carry its name, as in `"+b.Service.Variable("eu", names.SettingURL)+"`.",
			stringvalidator.LengthAtLeast(1)),
		names.SettingURL: sensitive(b.URLDescription + b.from(names.SettingURL)),
		names.SettingUsername: attribute.OptionalString("The user to log in as. Wins over the URL." +
			b.from(names.SettingUsername)),
		names.SettingPassword: sensitive("The password to log in with. Wins over the URL." + b.from(names.SettingPassword)),
		"password_command": schema.ListAttribute{
			MarkdownDescription: "A program and its arguments, run without a shell, that prints the password or a token. " +
				"It is run again when the server refuses what it last printed.",
			ElementType: types.StringType,
			Optional:    true,
			Validators: []validator.List{
				listvalidator.SizeAtLeast(1),
				listvalidator.NoNullValues(),
				listvalidator.ConflictsWith(path.MatchRelative().AtParent().AtName(names.SettingPassword)),
			},
		},
		names.SettingProxyURL: sensitive("A SOCKS5 proxy, as `socks5://[user:password@]host:port`. " +
			"It resolves the host names." + b.from(names.SettingProxyURL)),
		"connect_timeout": attribute.Duration(fmt.Sprintf("How long the server may take to come up, or to come back. "+
			"Defaults to `\"%s\"`.", conns.DefaultConnectTimeout), attribute.PositiveDuration()),
		"max_connections": attribute.OptionalInt64(fmt.Sprintf("The most connections to hold at once, from 1 to 1000. "+
			"Defaults to `%d`.", client.DefaultMaxConnections), int64validator.Between(1, 1000)),
		names.AttrForceDestroy: attribute.StringSet("The exact names of the databases, vhosts, streams, buckets or prefixes "+
			"whose data a destroy may drop, with all that is inside them. It never lets a replacement do so.",
			stringvalidator.LengthAtLeast(1)),
		"decommissioned": attribute.OptionalBool("Whether the server is gone for good. It is then never dialled, " +
			"and destroying its resources only forgets them. Defaults to `false`."),
	}
	maps.Copy(attributes, b.Options)
	return schema.ListNestedBlock{
		MarkdownDescription: "One server, for " + b.Service.Title() + ". Repeat the block for more.",
		NestedObject: schema.NestedBlockObject{
			Attributes: attributes,
			Blocks:     map[string]schema.Block{"tls": b.tlsBlock(), "ssh": sshBlock()},
		},
	}
}

func (b Block) tlsBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "Even empty, demands verified TLS, whatever the URL says.",
		Attributes: map[string]schema.Attribute{
			names.SettingCACertificate: attribute.OptionalString("The authorities to trust, as PEM text, " +
				"instead of the system's." + b.from(names.SettingCACertificate)),
			"client_certificate": attribute.OptionalString("The certificate to present, as PEM text."),
			"client_key":         sensitive("The key of `client_certificate`, as PEM text."),
			"server_name": attribute.OptionalString("The name that the server's certificate must have. " +
				"Defaults to the host."),
			"insecure_skip_verify": attribute.OptionalBool("Whether to accept any certificate. Defaults to `false`."),
		},
	}
}

func sshBlock() schema.Block {
	return schema.SingleNestedBlock{
		MarkdownDescription: "A bastion to reach the server through. " +
			"With `proxy_url` too, the bastion is reached through the proxy.",
		Attributes: map[string]schema.Attribute{
			"host":             attribute.OptionalString("The bastion, as `host` or `host:port`. Required."),
			names.AttrUsername: attribute.OptionalString("The user on the bastion. Required."),
			"private_key": sensitive("The text of a private key that has no passphrase. " +
				"Without it, the agent at `SSH_AUTH_SOCK` signs."),
			"host_key": attribute.OptionalString("The bastion's public key, as in `\"ssh-ed25519 AAAA...\"`. " +
				"Without it, the key must be in `known_hosts_file`."),
			"known_hosts_file": attribute.OptionalString("The path of the file of known hosts. " +
				"Defaults to `~/.ssh/known_hosts`."),
		},
	}
}

func (b Block) from(setting string) string {
	return fmt.Sprintf(" Can be set with `%s`.", b.Service.Variable(names.DefaultServer, setting))
}

func sensitive(description string) schema.StringAttribute {
	return schema.StringAttribute{MarkdownDescription: description, Optional: true, Sensitive: true}
}

func (b Block) config(block object.Object) conns.Config {
	config := conns.Config{
		Name:            block.StringOr(names.AttrName, names.DefaultServer),
		URL:             block.String(names.SettingURL),
		Username:        block.String(names.SettingUsername),
		Password:        block.String(names.SettingPassword),
		PasswordCommand: block.Strings("password_command"),
		ProxyURL:        block.String(names.SettingProxyURL),
		ConnectTimeout:  block.DurationOr("connect_timeout", 0),
		MaxConnections:  int(block.Int64("max_connections")),
		Decommissioned:  block.Bool("decommissioned"),
		Unknown:         !block.IsKnown(block.Names()...),
	}
	if tls := block.Block("tls"); tls != nil {
		config.TLS = &conns.TLSConfig{
			CACertificate:      tls.String(names.SettingCACertificate),
			ClientCertificate:  tls.String("client_certificate"),
			ClientKey:          tls.String("client_key"),
			ServerName:         tls.String("server_name"),
			InsecureSkipVerify: tls.Bool("insecure_skip_verify"),
		}
	}
	if ssh := block.Block("ssh"); ssh != nil {
		config.SSH = &conns.SSHConfig{
			Host:           ssh.String("host"),
			Username:       ssh.String(names.AttrUsername),
			PrivateKey:     ssh.String("private_key"),
			HostKey:        ssh.String("host_key"),
			KnownHostsFile: ssh.String("known_hosts_file"),
		}
	}
	for name, option := range b.Options {
		if option.IsSensitive() {
			config.Secrets = append(config.Secrets, block.Strings(name)...)
		}
	}
	return config
}

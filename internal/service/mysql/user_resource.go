package mysql

import (
	"context"
	"errors"
	"math"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/int64validator"
	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/planmodifier"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema/stringplanmodifier"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/names"
)

// @Resource("datatier_mysql_user")
func newUserResource() framework.Type[*mysql.Client] {
	var r userResource
	password := secret.Password(storedPassword, stringvalidator.LengthAtMost(mysql.LongestPassword))
	password.SentWith = []string{attrAuthPlugin}
	return framework.Resource[*mysql.Client, userResourceModel, mysql.User]{
		Schema:    r.schema(),
		Key:       []string{names.AttrName, attrHost},
		StateOnly: []string{attrPasswordAsText},
		Exposed:   []string{names.AttrServer},
		Secrets: secret.Set[mysql.User]{
			password,
			{
				Name: attrPasswordHash,
				Description: "A ready-made hash for `auth_plugin`, in place of `password`. Write one that holds unprintable " +
					"bytes in hexadecimal, as `0x2441...`.",
				Validators: []validator.String{attribute.Check(func(hash string) error { _, err := decodeHash(hash); return err })},
				Stored:     storedPassword,
				SentWith:   password.SentWith,
			},
		},
		Validate:    r.validate,
		Check:       r.check,
		Opaque:      []string{names.AttrDescription},
		Find:        r.find,
		Flatten:     flattenUser,
		Imported:    importUser,
		Create:      r.create,
		Update:      r.update,
		Swap:        r.swap,
		GivesAccess: true,
		Delete:      r.delete,
		List:        r.list,
	}
}

type userResource struct{}

type userResourceModel struct {
	Server                types.String      `tfsdk:"server"`
	Name                  types.String      `tfsdk:"name"`
	Host                  semantic.Keyword  `tfsdk:"host"`
	Description           types.String      `tfsdk:"description"`
	AuthPlugin            semantic.Keyword  `tfsdk:"auth_plugin"`
	AuthString            types.String      `tfsdk:"auth_string"`
	Password              types.String      `tfsdk:"password"`
	PasswordHash          types.String      `tfsdk:"password_hash"`
	SendPasswordAsText    types.Bool        `tfsdk:"send_password_as_text"`
	RetainOldPassword     types.Bool        `tfsdk:"retain_old_password"`
	PasswordLifetimeDays  types.Int64       `tfsdk:"password_lifetime_days"`
	FailedLoginAttempts   types.Int64       `tfsdk:"failed_login_attempts"`
	PasswordLockDays      types.Int64       `tfsdk:"password_lock_days"`
	Locked                types.Bool        `tfsdk:"locked"`
	TLSOption             semantic.Keyword  `tfsdk:"tls_option"`
	TLSCipher             types.String      `tfsdk:"tls_cipher"`
	TLSIssuer             types.String      `tfsdk:"tls_issuer"`
	TLSSubject            types.String      `tfsdk:"tls_subject"`
	MaxUserConnections    types.Int64       `tfsdk:"max_user_connections"`
	MaxConnectionsPerHour types.Int64       `tfsdk:"max_connections_per_hour"`
	MaxQueriesPerHour     types.Int64       `tfsdk:"max_queries_per_hour"`
	MaxUpdatesPerHour     types.Int64       `tfsdk:"max_updates_per_hour"`
	MaxStatementTime      semantic.Duration `tfsdk:"max_statement_time"`
}

func (userResource) schema() schema.Schema {
	limit := func(what string) schema.Int64Attribute {
		return attribute.Int64("The most "+what+". `0` is no limit.", 0, int64validator.Between(0, math.MaxInt32))
	}
	demand := func(what string) schema.StringAttribute {
		return attribute.OptionalString(what+" It needs `tls_option = \"SPECIFIED\"`.", stringvalidator.LengthAtLeast(1))
	}
	plugin := caseless(attribute.LeftToServer(attribute.OptionalString(
		"The authentication plugin, such as `auth_socket`, `ed25519` or `AWSAuthenticationPlugin`. "+
			"Unset, a new user gets `caching_sha2_password` on MySQL and `mysql_native_password` on MariaDB.",
		attribute.Check(mysql.ValidatePlugin))))
	plugin.PlanModifiers = []planmodifier.String{stringplanmodifier.UseStateForUnknown()}

	return schema.Schema{
		MarkdownDescription: "A user at one host. Everything but its name and host changes in place. " +
			"Created with no password, it gets one that nobody knows, so the empty password never opens it. " +
			"Dropping it ends its sessions, and is refused while a view, routine, trigger or event runs as it.",
		Attributes: map[string]schema.Attribute{
			names.AttrName: attribute.RequiredString("The user's name, which is case-sensitive. "+
				"MySQL allows 32 characters.", validAccountName()),
			attrHost: hostAttribute("Where it may connect from: a host name, an address, a network, " +
				"or a pattern such as `10.0.%`."),
			names.AttrDescription: attribute.OptionalString("A comment on the user. MySQL only."),
			attrAuthPlugin:        plugin,
			attrAuthString: attribute.OptionalString("The text of a plugin that stores no password, "+
				"such as `RDS` for `AWSAuthenticationPlugin` or the name of a PAM service.",
				stringvalidator.LengthAtLeast(1), stringvalidator.AlsoRequires(path.MatchRoot(attrAuthPlugin))),
			attrPasswordAsText: attribute.Bool("Whether to send the password itself instead of its hash, "+
				"for a server whose password policy must see it. MariaDB's general log then shows it.", false),
			"retain_old_password": schema.BoolAttribute{
				MarkdownDescription: "Whether the previous password keeps working after a change, for rotation without downtime. " +
					"Setting it to `false`, or removing it, discards the previous password. " +
					"Never set, it leaves one alone until a password is sent. MySQL only.",
				Optional: true,
			},
			"password_lifetime_days": attribute.OptionalInt64("How many days a password lasts before it expires, up to 65535. "+
				"`0` is for ever. Unset, the server's `default_password_lifetime` applies.",
				int64validator.Between(0, math.MaxUint16)),
			"failed_login_attempts": attribute.OptionalInt64("How many failed logins in a row block it for "+
				"`password_lock_days`, up to 32767. Never set, the server's stays. MySQL only.",
				int64validator.Between(0, math.MaxInt16)),
			"password_lock_days": attribute.OptionalInt64("How many days `failed_login_attempts` blocks it, up to 32767, "+
				"or `-1` until it is unlocked. Never set, the server's stays. MySQL only.",
				int64validator.Between(mysql.UnboundedLock, math.MaxInt16)),
			"locked": attribute.Bool("Whether logging in is refused.", false),
			attrTLSOption: attribute.WithDefault(attribute.Keyword("What a connection must offer: nothing, TLS, "+
				"a trusted client certificate, or what the other `tls_` arguments specify.",
				mysql.TLSNone, mysql.TLSAny, mysql.TLSX509, mysql.TLSSpecified), mysql.TLSNone),
			"tls_cipher":               demand("The cipher that a connection must use."),
			"tls_issuer":               demand("The issuer of the client's certificate, such as `/CN=Example CA`."),
			"tls_subject":              demand("The subject of the client's certificate, such as `/CN=app`."),
			"max_user_connections":     limit("connections at once"),
			"max_connections_per_hour": limit("connections in an hour"),
			"max_queries_per_hour":     limit("statements in an hour"),
			"max_updates_per_hour":     limit("statements that write in an hour"),
			"max_statement_time": attribute.Duration("How long a statement may run, "+
				"such as `\"30s\"`. MariaDB only.", attribute.PositiveDuration()),
		},
	}
}

func (userResource) validate(_ context.Context, config *userResourceModel) error {
	hasSecret := config.Password.ValueString() != "" || config.PasswordHash.ValueString() != ""
	plugin := config.AuthPlugin.ValueString()
	tls := expandUserOptions(config).TLS
	switch {
	case config.Password.ValueString() != "" && config.PasswordHash.ValueString() != "":
		return report.AttributeErrorf(attrPasswordHash, "set either a password or its hash")
	case hasSecret && plugin != "" && !mysql.TakesPassword(plugin):
		return report.AttributeErrorf(attrAuthPlugin, "the plugin %s stores no password: unset the password, "+
			"and put any text that it needs in auth_string", plugin)
	case config.AuthString.ValueString() != "" && mysql.TakesPassword(plugin):
		return report.AttributeErrorf(attrAuthString, "what the plugin %s stores is secret: use password_hash", plugin)
	case convert.Duration(config.MaxStatementTime)%time.Microsecond != 0:
		return report.AttributeErrorf("max_statement_time", "the server keeps whole microseconds")
	case !convert.Known(config.TLSOption, config.TLSCipher, config.TLSIssuer, config.TLSSubject):
	case (tls.Kind == mysql.TLSSpecified) != (tls.Cipher+tls.Issuer+tls.Subject != ""):
		return report.AttributeErrorf(attrTLSOption,
			`tls_option = "SPECIFIED" goes with at least one of tls_cipher, tls_issuer and tls_subject, and they with it`)
	}
	return nil
}

func (userResource) check(ctx context.Context, c *mysql.Client, change framework.Change[userResourceModel]) error {
	prior, plan := change.Prior, change.Planned
	if plan == nil {
		return checkAccountDelete(ctx, c, prior.account(), change)
	}
	if err := c.Server().CheckName(plan.Name.ValueString()); err != nil {
		return report.AttributeError(names.AttrName, err)
	}
	if err := checkUserReplace(ctx, c, change); err != nil {
		return err
	}
	if prior == nil || plan.AuthPlugin.Canonical() != prior.AuthPlugin.Canonical() {
		if err := c.CheckPlugin(ctx, plan.AuthPlugin.ValueString()); err != nil {
			return report.AttributeError(attrAuthPlugin, err)
		}
	}
	options := expandUserOptions(plan)
	err := c.Server().CheckUser(options, mysql.Credential{RetainOld: plan.RetainOldPassword.ValueBool()})
	if err != nil || prior == nil ||
		!convert.Known(plan.Locked, plan.TLSOption, plan.TLSCipher, plan.TLSIssuer, plan.TLSSubject) {
		return err
	}
	if change.Adopting {
		if err := checkAdoption(expandUserOptions(prior), options); err != nil {
			return err
		}
	}
	if !convert.Known(plan.AuthPlugin, plan.AuthString, plan.Password, plan.PasswordHash, plan.RetainOldPassword) {
		return c.CheckOptions(plan.account(), expandUserOptions(prior), options)
	}
	credential, err := expandCredentialChange(prior, plan)
	if err != nil {
		return err
	}
	return c.CheckAlterUser(ctx, plan.account(), options, credential)
}

// checkUserReplace checks what a create does to the user that it replaces.
func checkUserReplace(ctx context.Context, c *mysql.Client, change framework.Change[userResourceModel]) error {
	switch old, plan := change.Counterpart, change.Planned; {
	case old == nil || !old.Server.Equal(plan.Server):
		return nil
	case old.account() != plan.account():
		return client.IgnoreNotFound(checkAccountDelete(ctx, c, old.account(), change))
	}
	if err := c.CheckDrop(ctx, change.Planned.account()); err != nil {
		return err
	}
	return c.CheckEndsSessions(ctx, change.Planned.account())
}

// checkAdoption refuses to ease a user's login, since the plan of an adoption does not show what the user has now.
func checkAdoption(held, wanted mysql.UserOptions) error {
	const remedy = "Adopt it with %s, and change that in a later apply. Or import it, so that the plan shows the change."
	switch {
	case held.Locked && !wanted.Locked:
		return report.AttributeError("locked",
			client.Errorf(nil, "the user exists and is locked, and adopting it would unlock it").
				WithRemedy(remedy, "locked = true"))
	case !wanted.TLS.Implies(held.TLS):
		return report.AttributeError(attrTLSOption,
			client.Errorf(nil, "the user exists with REQUIRE %s, and adopting it would demand less", held.TLS).
				WithRemedy(remedy, "tls_ arguments that say the same"))
	}
	return nil
}

func (userResource) find(ctx context.Context, c *mysql.Client, model *userResourceModel) (mysql.User, error) {
	return findUser(ctx, c, model.account())
}

func (userResource) create(ctx context.Context, c *mysql.Client, plan *userResourceModel) error {
	credential, err := expandCredential(plan)
	if err != nil {
		return err
	}
	return c.CreateUser(ctx, plan.account(), expandUserOptions(plan), credential)
}

func (userResource) update(ctx context.Context, c *mysql.Client, prior, plan *userResourceModel) error {
	credential, err := expandCredentialChange(prior, plan)
	if err != nil {
		return err
	}
	options := expandUserOptions(plan)
	// One that leaves the configuration goes back to zero.
	options.FailedLogins.Valid = options.FailedLogins.Valid || !prior.FailedLoginAttempts.IsNull()
	options.LockDays.Valid = options.LockDays.Valid || !prior.PasswordLockDays.IsNull()
	return c.AlterUser(ctx, plan.account(), options, credential)
}

// swap resets a user that keeps its name and host, since a drop would take along the grants that no resource restores.
// Any other goes first, while its sessions can still be told from those of a namesake at the new host.
func (r userResource) swap(ctx context.Context, c *mysql.Client, prior, plan *userResourceModel) error {
	credential, err := expandCredential(plan)
	if err != nil {
		return err
	}
	user := plan.account()
	if user != prior.account() {
		if err := r.delete(ctx, c, prior); err != nil {
			return err
		}
		_, err := r.find(ctx, c, prior)
		if err := confirmDropped(prior.account(), err); err != nil {
			return err
		}
	}
	switch err := c.ResetUser(ctx, user, expandUserOptions(plan), credential); {
	case errors.Is(err, client.ErrNotFound):
		return r.create(ctx, c, plan)
	case err != nil:
		return err
	}
	return closeSessions(ctx, c, user)
}

func (userResource) delete(ctx context.Context, c *mysql.Client, state *userResourceModel) error {
	user := state.account()
	var mayBeConnected bool
	err := dropAccount(ctx, c, user, func() (err error) {
		mayBeConnected, err = c.DropUser(ctx, user)
		return err
	})
	if err != nil || !mayBeConnected {
		return err
	}
	return closeSessions(ctx, c, user)
}

func (userResource) list(ctx context.Context, c *mysql.Client, filter framework.Filter) client.Listing[mysql.User] {
	prefix := filter[names.AttrNamePrefix]
	return namingExtras(c.ListUserExtras(ctx), func(extra mysql.Extra) {
		if user := extra.Owner; isListed(c, user) && strings.HasPrefix(user.Name, prefix) {
			report.LeaveOut(ctx, "the user %q has %s, which no resource states", user.Name+"@"+user.Host, extra.What)
		}
	}, client.Filter(c.ListUsers(ctx), func(user mysql.User) bool {
		if user.Name == "" && prefix == "" {
			report.LeaveOut(ctx, "the anonymous user at %q: a resource needs a name", user.Host)
		}
		return isListed(c, user.Account)
	}))
}

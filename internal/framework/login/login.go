// Package login is the ephemeral resource that makes a short-lived user.
package login

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral"
	"github.com/hashicorp/terraform-plugin-framework/ephemeral/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-log/tflog"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/conns"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/private"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
	"github.com/datatier/terraform-provider-datatier/internal/framework/servers"
	"github.com/datatier/terraform-provider-datatier/names"
)

var (
	_ ephemeral.EphemeralResourceWithConfigure = (*ephemeralLogin[client.Client, struct{}])(nil)
	_ ephemeral.EphemeralResourceWithRenew     = (*ephemeralLogin[client.Client, struct{}])(nil)
	_ ephemeral.EphemeralResourceWithClose     = (*ephemeralLogin[client.Client, struct{}])(nil)
)

const (
	attrTTL            = "ttl"
	attrUsernamePrefix = "username_prefix"
	attrExpiresAt      = "expires_at"

	defaultLoginTTL = time.Hour
	undoTimeout     = 10 * time.Second
)

// A login's name is a prefix, its first expiry and a random part: at most 32 characters, the tightest limit of any server.
var (
	loginPrefix = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,10}$`)
	loginName   = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,10}_exp(\d{10})_[a-z2-7]{6}$`)
)

// IsTemporary reports whether a user's name is that of a short-lived login, which no listing should offer.
func IsTemporary(username string) bool { return loginName.MatchString(username) }

// Account is a short-lived user.
type Account struct {
	Username, Password string
	// Realm is the rest of its key where the name is not all, such as its database or host.
	Realm string
	// ExpiresAt is zero in a listing of one that has no expiry recorded on the server.
	ExpiresAt time.Time
}

// lease is what Open leaves in private state, under leaseKey, for Renew and Close.
type lease struct {
	Server, Username, Realm string
	TTL                     time.Duration
}

const leaseKey = "lease"

// Login defines an ephemeral resource that makes a short-lived user. M has a field for each
// attribute of Schema; the frame adds server, ttl, username_prefix, username, password and expires_at.
type Login[C client.Client, M any] struct {
	Schema schema.Schema
	// Realm is optional, and gives the account's.
	Realm func(config *M) string
	// Create makes the account, with its expiry recorded on the server. If it fails, Drop is called.
	Create func(ctx context.Context, c C, config *M, account Account) error
	// Renew records a later expiry. The account has no Password.
	Renew func(ctx context.Context, c C, account Account) error
	// Drop ends the account's connections and removes it. client.ErrNotFound counts as success.
	Drop func(ctx context.Context, c C, account Account) error
	// List streams at least the accounts whose names hold "_exp".
	List func(ctx context.Context, c C) client.Listing[Account]
}

// AddTo implements framework.Type.
func (d Login[C, M]) AddTo(servicePackage *framework.ServicePackage, base framework.Base[C]) {
	servicePackage.EphemeralResources = append(servicePackage.EphemeralResources, func() ephemeral.EphemeralResource {
		return &ephemeralLogin[C, M]{Base: base, definition: d}
	})
}

type ephemeralLogin[C client.Client, M any] struct {
	framework.Base[C]
	definition Login[C, M]
}

func (l *ephemeralLogin[C, M]) Metadata(
	_ context.Context, _ ephemeral.MetadataRequest, resp *ephemeral.MetadataResponse,
) {
	resp.TypeName = l.Name
}

func (l *ephemeralLogin[C, M]) Schema(_ context.Context, _ ephemeral.SchemaRequest, resp *ephemeral.SchemaResponse) {
	resp.Schema = l.definition.Schema
	resp.Schema.Attributes = map[string]schema.Attribute{
		names.AttrServer: attribute.OptionalString(servers.Description),
		attrTTL: schema.StringAttribute{
			MarkdownDescription: "How long the login lasts unless it is renewed, which Terraform does while it runs. " +
				"Defaults to `\"1h\"`.",
			CustomType: semantic.DurationType{},
			Optional:   true,
			Validators: []validator.String{attribute.PositiveDuration()},
		},
		attrUsernamePrefix: schema.StringAttribute{
			MarkdownDescription: "How the name starts: up to 11 lower-case letters, digits, `_` and `-`. " +
				"Defaults to `\"" + names.Provider + "\"`.",
			Optional: true,
			Validators: []validator.String{
				stringvalidator.RegexMatches(loginPrefix, "must be a lower-case letter and up to 10 more, or digits, _ and -"),
			},
		},
		names.AttrUsername: schema.StringAttribute{
			MarkdownDescription: "The user's name, which carries its first expiry.",
			Computed:            true,
		},
		names.AttrPassword: schema.StringAttribute{
			MarkdownDescription: "The user's random password.",
			Computed:            true,
			Sensitive:           true,
		},
		attrExpiresAt: schema.StringAttribute{
			MarkdownDescription: "When it expires unless it is renewed, in RFC 3339.",
			Computed:            true,
		},
	}
	maps.Copy(resp.Schema.Attributes, l.definition.Schema.Attributes)
}

func (l *ephemeralLogin[C, M]) Configure(
	_ context.Context, req ephemeral.ConfigureRequest, resp *ephemeral.ConfigureResponse,
) {
	l.Accept(req.ProviderData, &resp.Diagnostics)
}

func (l *ephemeralLogin[C, M]) Open(ctx context.Context, req ephemeral.OpenRequest, resp *ephemeral.OpenResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	config := object.From(req.Config.Raw)
	ttl := config.DurationOr(attrTTL, defaultLoginTTL)

	account, err := l.open(ctx, config, ttl)
	result := object.Object{}
	result.SetString(names.AttrUsername, account.Username)
	result.SetString(names.AttrPassword, account.Password)
	result.SetString(attrExpiresAt, account.ExpiresAt.UTC().Format(time.RFC3339))
	switch {
	case errors.Is(err, conns.ErrUnknown):
		l.WarnOfPostponement(ctx, config)
		for name := range result {
			result.SetUnknown(name)
		}
	case err != nil:
		report.Error(&resp.Diagnostics, l.Summary("Open"), servers.Subject(config), err, account.Password)
		return
	default:
		opened := lease{Server: servers.NameIn(config), Username: account.Username, Realm: account.Realm, TTL: ttl}
		private.Set(ctx, resp.Private, leaseKey, opened, &resp.Diagnostics)
		resp.RenewAt = time.Now().Add(ttl / 2)
	}
	resp.Result.Raw = config.With(result).Raw(req.Config.Raw.Type())
}

func (l *ephemeralLogin[C, M]) Renew(ctx context.Context, req ephemeral.RenewRequest, resp *ephemeral.RenewResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	var opened lease
	private.Get(ctx, req.Private, leaseKey, &opened, &resp.Diagnostics)
	ttl := cmp.Or(opened.TTL, defaultLoginTTL)
	report.Error(&resp.Diagnostics, l.Summary("Renew"), "", l.withAccount(ctx, opened, func(c C, account Account) error {
		account.ExpiresAt = expiryAfter(ttl)
		return l.definition.Renew(ctx, c, account)
	}))
	resp.RenewAt = time.Now().Add(ttl / 2)
}

func (l *ephemeralLogin[C, M]) Close(ctx context.Context, req ephemeral.CloseRequest, resp *ephemeral.CloseResponse) {
	ctx = report.To(ctx, &resp.Diagnostics)
	var opened lease
	private.Get(ctx, req.Private, leaseKey, &opened, &resp.Diagnostics)
	report.Error(&resp.Diagnostics, l.Summary("Close"), "", l.withAccount(ctx, opened, func(c C, account Account) error {
		return client.IgnoreNotFound(l.definition.Drop(ctx, c, account))
	}))
}

func (l *ephemeralLogin[C, M]) open(ctx context.Context, config object.Object, ttl time.Duration) (Account, error) {
	// The suffix gives the password every class of character that a server's policy may ask for.
	account := Account{Password: rand.Text() + "_aZ9", ExpiresAt: expiryAfter(ttl)}
	account.Username = fmt.Sprintf("%s_exp%010d_%s", config.StringOr(attrUsernamePrefix, names.Provider),
		account.ExpiresAt.Unix(), strings.ToLower(rand.Text()[:6]))

	server, err := l.Servers.Get(servers.NameIn(config))
	if err != nil {
		return account, err
	}
	model, err := object.NewCodec[M](tfsdk.State{Schema: l.definition.Schema}).Decode(ctx, config)
	if err != nil {
		return account, err
	}
	if l.definition.Realm != nil {
		account.Realm = l.definition.Realm(model)
	}
	return account, server.Do(ctx, func(c C) error {
		if err := l.dropExpired(ctx, c); err != nil {
			tflog.Warn(ctx, "Expired logins were not removed", map[string]any{"error": err.Error()})
		}
		err := l.definition.Create(ctx, c, model, account)
		if err != nil {
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), undoTimeout)
			defer cancel()
			// What this cannot drop, the next attempt or a later open does.
			_ = l.definition.Drop(ctx, c, account)
		}
		if errors.Is(err, client.ErrAlreadyExists) {
			return client.Errorf(client.ErrBusy, "an interrupted attempt left the user behind: %v", err)
		}
		return err
	})
}

// dropExpired removes what killed runs left behind. A renewed login outlives the expiry in its name.
func (l *ephemeralLogin[C, M]) dropExpired(ctx context.Context, c C) error {
	expired, err := client.Collect(client.Filter(l.definition.List(ctx, c), func(account Account) bool {
		match := loginName.FindStringSubmatch(account.Username)
		if match == nil {
			return false
		}
		named, _ := strconv.ParseInt(match[1], 10, 64) // Ten digits always parse.
		return named < time.Now().Unix() && account.ExpiresAt.Before(time.Now())
	}))
	for _, account := range expired {
		err = errors.Join(err, client.IgnoreNotFound(l.definition.Drop(ctx, c, account)))
	}
	return err
}

func (l *ephemeralLogin[C, M]) withAccount(ctx context.Context, opened lease, use func(C, Account) error) error {
	account := Account{Username: opened.Username, Realm: opened.Realm}
	if account.Username == "" {
		return nil
	}
	server, err := l.Servers.Get(opened.Server)
	if err == nil {
		err = server.Do(ctx, func(c C) error { return use(c, account) })
	}
	if err != nil {
		return fmt.Errorf("user %q: %w", account.Username, err)
	}
	return nil
}

// expiryAfter rounds up, as servers keep whole seconds.
func expiryAfter(ttl time.Duration) time.Time {
	return time.Now().Add(ttl + time.Second).Truncate(time.Second)
}

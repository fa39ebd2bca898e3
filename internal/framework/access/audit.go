// Package access is what the services share about who may do what: the data source
// that audits it, and the checks of resources that state all access to a thing.
package access

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework-validators/stringvalidator"
	"github.com/hashicorp/terraform-plugin-framework/datasource/schema"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/attribute"
	"github.com/datatier/terraform-provider-datatier/internal/framework/object"
	"github.com/datatier/terraform-provider-datatier/internal/framework/report"
)

const (
	attrObject         = "object"
	attrPrivilege      = "privilege"
	attrAccount        = "account"
	attrAccounts       = "accounts"
	attrAdministrators = "administrators"
	attrEntries        = "entries"
)

// Audit defines a service's access data source, which has the same shape for all.
type Audit[C client.Client] struct {
	// Description says what the service counts as access, and which rights the provider's login needs to see it.
	Description string
	// Scope names the attribute that narrows the audit to a database or a vhost. It is empty if there is none.
	Scope, ScopeDescription string
	// ObjectDescription says how to name an object, and PrivilegeDescription lists the privileges.
	ObjectDescription, PrivilegeDescription string
	// Accounts returns every account, built-in ones too, each with the access that the query asks about.
	// It fails if the login cannot see all of that, and for an object or a privilege that cannot be.
	Accounts func(ctx context.Context, c C, query client.AccessQuery) ([]client.Account, error)
}

type result struct {
	Accounts       []string `tfsdk:"accounts"`
	Administrators []string `tfsdk:"administrators"`
	Entries        []entry  `tfsdk:"entries"`
}

type entry struct {
	Account   string `tfsdk:"account"`
	CanLogin  bool   `tfsdk:"can_login"`
	Privilege string `tfsdk:"privilege"`
	Object    string `tfsdk:"object"`
	Way       string `tfsdk:"way"`
	Through   string `tfsdk:"through"`
}

// AddTo implements framework.Type.
func (a Audit[C]) AddTo(servicePackage *framework.ServicePackage, base framework.Base[C]) {
	// An empty filter, as from an unset variable, must not pass for none.
	given := stringvalidator.LengthAtLeast(1)
	arguments := map[string]schema.Attribute{
		attrObject:    attribute.OptionalString("Returns only access to this object. "+a.ObjectDescription, given),
		attrPrivilege: attribute.OptionalString("Returns only this privilege. "+a.PrivilegeDescription, given),
		attrAccount:   attribute.OptionalString("Returns only this account, as `accounts` writes it. It must exist.", given),
	}
	if a.Scope != "" {
		arguments[a.Scope] = attribute.OptionalString(a.ScopeDescription, given)
	}
	framework.Report[C, result]{
		Description: "Each account's effective access, and the way that it gets it. " + a.Description,
		Arguments:   arguments,
		Results:     resultAttributes(),
		Read:        a.read,
	}.AddTo(servicePackage, base)
}

func resultAttributes() map[string]schema.Attribute {
	return map[string]schema.Attribute{
		attrAccounts: attribute.ComputedStringList("The sorted names of the accounts that can log in and have such access. " +
			"With no filter, that is all that can log in, even those with no rights."),
		attrAdministrators: attribute.ComputedStringList("Those of `accounts` that have, or can give themselves, every right."),
		attrEntries: attribute.ComputedObjects("Each access, sorted, including that of roles that cannot log in.",
			map[string]schema.Attribute{
				attrAccount:   attribute.ComputedString("The user or role."),
				"can_login":   attribute.ComputedBool("Whether it can log in."),
				attrPrivilege: attribute.ComputedString("The privilege."),
				attrObject:    attribute.ComputedString("What it is on."),
				"way": attribute.ComputedString("How the account gets it. " + attribute.OneOf(
					string(client.WayDirect), string(client.WayRole), string(client.WayPublic), string(client.WayOwnership),
					string(client.WayBuiltInRole), string(client.WayPattern), string(client.WayAdministrator),
					string(client.WayNone)) + " The last is for an account with no rights."),
				"through": attribute.ComputedString("The role or pattern that gives it, if any."),
			}),
	}
}

func (a Audit[C]) read(ctx context.Context, c C, config object.Object) (*result, error) {
	query := client.AccessQuery{
		Scope: config.String(a.Scope), Object: config.String(attrObject), Privilege: config.String(attrPrivilege),
	}
	accounts, err := a.Accounts(ctx, c, query)
	if err != nil {
		return nil, err
	}
	if name := config.String(attrAccount); name != "" {
		accounts = slices.DeleteFunc(accounts, func(account client.Account) bool { return account.Name != name })
		if len(accounts) == 0 {
			return nil, report.AttributeErrorf(attrAccount, "there is no account %q", name)
		}
	}
	return summarize(accounts, query == client.AccessQuery{}), nil
}

// summarize keeps the accounts that have no access only if everyone is asked about.
func summarize(accounts []client.Account, everyone bool) *result {
	summary := &result{Accounts: []string{}, Administrators: []string{}, Entries: []entry{}}
	slices.SortFunc(accounts, func(a, b client.Account) int { return strings.Compare(a.Name, b.Name) })
	for _, account := range accounts {
		if len(account.Access) == 0 {
			if !everyone {
				continue
			}
			account.Access = []client.Access{{Way: client.WayNone}}
		}
		if account.CanLogin {
			summary.Accounts = append(summary.Accounts, account.Name)
			if account.Administrator {
				summary.Administrators = append(summary.Administrators, account.Name)
			}
		}
		slices.SortFunc(account.Access, func(a, b client.Access) int {
			return cmp.Or(cmp.Compare(a.Object, b.Object), cmp.Compare(a.Privilege, b.Privilege),
				cmp.Compare(a.Way, b.Way), cmp.Compare(a.Through, b.Through))
		})
		for _, access := range slices.Compact(account.Access) {
			summary.Entries = append(summary.Entries, entry{
				Account: account.Name, CanLogin: account.CanLogin,
				Privilege: access.Privilege, Object: access.Object, Way: string(access.Way), Through: access.Through,
			})
		}
	}
	return summary
}

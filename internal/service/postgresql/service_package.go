// Package postgresql holds the provider's types for PostgreSQL.
package postgresql

import (
	"github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/schema/validator"

	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/postgresql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*postgresql.Client] {
	return framework.Service[*postgresql.Client]{
		Service: names.PostgreSQL,
		URLDescription: "The server, as `postgres://[user[:password]@]host[:port][/database][?sslmode=verify-full&...]`. " +
			"As for `psql`, " +
			"the `PG*` variables supply what it leaves out, and `sslmode` defaults to `prefer`, which checks no certificate.",
		Options: map[string]schema.Attribute{
			attrAssumeRole: schema.StringAttribute{
				MarkdownDescription: "A role to act as after logging in. " +
					"It owns and administers what the provider creates, so any login that is a member of it can take over.",
				Optional:   true,
				Validators: []validator.String{validName},
			},
		},
		NewClient: func(settings client.Settings, options framework.Options) (*postgresql.Client, error) {
			return postgresql.New(settings, postgresql.Options{
				AssumeRole: options.String(attrAssumeRole), Disposable: options.Strings(names.AttrForceDestroy),
			})
		},
		Sweepers: sweepers(),
		Moves:    moves(),
	}
}

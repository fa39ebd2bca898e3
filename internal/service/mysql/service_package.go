// Package mysql holds the types for MySQL and MariaDB.
package mysql

import (
	"github.com/datatier/terraform-provider-datatier/internal/client"
	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/names"
)

func newService() framework.Service[*mysql.Client] {
	return framework.Service[*mysql.Client]{
		Service: names.MySQL,
		URLDescription: "The MySQL or MariaDB server, as `mysql://user:password@host:3306` or `mariadb://...`. " +
			"A database in the path is the default for your own SQL. " +
			"The parameters are the `mysql` program's: `socket`, `ssl-ca`, `ssl-cert`, `ssl-key` and `ssl-mode`, " +
			"which defaults to `PREFERRED` (TLS if it is offered, unverified), or with `ssl-ca` to `VERIFY_CA`. " +
			"A cloud token, which the server asks for in clear text, is sent only with a `tls` block or an `ssl-mode` of " +
			"`REQUIRED` or stricter.",
		NewClient:     func(settings client.Settings, _ framework.Options) (*mysql.Client, error) { return mysql.New(settings) },
		CanonicalPath: canonicalPath,
		Sweepers:      sweepers(),
		Moves:         moves(),
	}
}

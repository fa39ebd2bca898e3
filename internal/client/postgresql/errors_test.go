package postgresql

import (
	"errors"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/datatier/terraform-provider-datatier/internal/client"
)

func TestClassify(t *testing.T) {
	t.Parallel()
	kinds := []error{
		client.ErrNotFound, client.ErrAlreadyExists, client.ErrAuthentication, client.ErrPermission,
		client.ErrUnreachable, client.ErrBusy,
	}
	for name, test := range map[string]struct {
		reported          pgconn.PgError
		ofQuery, ofChange error
	}{
		"concurrent update": {
			pgconn.PgError{Code: "XX000", Message: "tuple concurrently updated"}, client.ErrBusy, client.ErrBusy,
		},
		"other internal error": {
			pgconn.PgError{Code: "XX000", Message: `role "pg_database_owner" cannot have explicit members`}, nil, nil,
		},
		"duplicate catalog row": {pgconn.PgError{Code: "23505", SchemaName: "pg_catalog"}, client.ErrBusy, client.ErrBusy},
		"duplicate user row":    {pgconn.PgError{Code: "23505", SchemaName: "app"}, nil, nil},
		"deadlock":              {pgconn.PgError{Code: "40P01"}, client.ErrBusy, client.ErrBusy},
		"starting":              {pgconn.PgError{Code: "57P03"}, client.ErrUnreachable, client.ErrUnreachable},
		"missing table":         {pgconn.PgError{Code: "42P01"}, nil, client.ErrNotFound},
		"taken name":            {pgconn.PgError{Code: "42710"}, nil, client.ErrAlreadyExists},
		"missing right":         {pgconn.PgError{Code: "42501"}, client.ErrPermission, client.ErrPermission},
		"pooler refuses a login": {
			pgconn.PgError{Code: "08P01", Message: "SASL authentication failed"}, client.ErrAuthentication,
			client.ErrAuthentication,
		},
		"pooler lacks a database": {pgconn.PgError{Code: "08P01", Message: "no such database: shop"}, nil, nil},
	} {
		for _, kind := range kinds {
			if got := errors.Is(classify(&test.reported), kind); got != errors.Is(test.ofQuery, kind) {
				t.Errorf("%s: in a query, %q is %t", name, kind, got)
			}
			if got := errors.Is(classifyChange(classify(&test.reported)), kind); got != errors.Is(test.ofChange, kind) {
				t.Errorf("%s: in a change, %q is %t", name, kind, got)
			}
		}
	}
}

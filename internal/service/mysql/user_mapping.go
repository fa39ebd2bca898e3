package mysql

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/secret"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func (m *userResourceModel) account() mysql.Account {
	return mysql.UserAccount(m.Name.ValueString(), m.Host.ValueString())
}

func storedPassword(user mysql.User) secret.Stored {
	return secret.Stored{Hash: user.Secrets(), Salted: mysql.IsSalted(user.Plugin)}
}

func decodeHash(hash string) (string, error) {
	digits, isHex := strings.CutPrefix(hash, "0x")
	if !isHex {
		return hash, nil
	}
	decoded, err := hex.DecodeString(digits)
	if err != nil || len(decoded) == 0 {
		return "", errors.New("after 0x it must have pairs of hexadecimal digits")
	}
	return string(decoded), nil
}

func expandCredential(model *userResourceModel) (mysql.Credential, error) {
	hash, err := decodeHash(model.PasswordHash.ValueString())
	return mysql.Credential{
		Plugin:     model.AuthPlugin.ValueString(),
		Password:   model.Password.ValueString(),
		AsText:     model.SendPasswordAsText.ValueBool(),
		AuthString: cmp.Or(hash, model.AuthString.ValueString()),
		RetainOld:  model.RetainOldPassword.ValueBool(),
	}, err
}

// expandCredentialChange returns only what an update must send.
func expandCredentialChange(prior, plan *userResourceModel) (mysql.Credential, error) {
	credential, err := expandCredential(plan)
	// A new plugin needs the secret again, since no hash can be converted.
	samePlugin := plan.AuthPlugin.IsNull() || plan.AuthPlugin.Canonical() == prior.AuthPlugin.Canonical()
	if samePlugin && plan.Password.Equal(prior.Password) && plan.PasswordHash.Equal(prior.PasswordHash) &&
		plan.AuthString.Equal(prior.AuthString) {
		credential = mysql.Credential{}
	}
	// A password that somebody else set must not become the one that keeps working.
	if prior.Password.IsUnknown() || prior.PasswordHash.IsUnknown() {
		credential.RetainOld = false
	}
	sends := credential.Password+credential.AuthString != ""
	credential.DiscardOld = !plan.RetainOldPassword.ValueBool() &&
		(sends || !plan.RetainOldPassword.IsNull() || prior.RetainOldPassword.ValueBool())
	return credential, err
}

func expandUserOptions(model *userResourceModel) mysql.UserOptions {
	options := mysql.UserOptions{
		TLS: mysql.TLSRequirement{
			Kind:    strings.ToUpper(model.TLSOption.ValueString()),
			Cipher:  model.TLSCipher.ValueString(),
			Issuer:  model.TLSIssuer.ValueString(),
			Subject: model.TLSSubject.ValueString(),
		},
		Limits: mysql.Limits{
			Connections:        model.MaxUserConnections.ValueInt64(),
			ConnectionsPerHour: model.MaxConnectionsPerHour.ValueInt64(),
			QueriesPerHour:     model.MaxQueriesPerHour.ValueInt64(),
			UpdatesPerHour:     model.MaxUpdatesPerHour.ValueInt64(),
			StatementTime:      convert.Duration(model.MaxStatementTime),
		},
		Locked:           model.Locked.ValueBool(),
		PasswordLifetime: mysql.DefaultLifetime,
		Comment:          model.Description.ValueString(),
		FailedLogins:     expandOptional(model.FailedLoginAttempts),
		LockDays:         expandOptional(model.PasswordLockDays),
	}
	if !model.PasswordLifetimeDays.IsNull() {
		options.PasswordLifetime = model.PasswordLifetimeDays.ValueInt64()
	}
	return options
}

func expandOptional(number types.Int64) sql.Null[int64] {
	return sql.Null[int64]{V: number.ValueInt64(), Valid: !number.IsNull()}
}

func flattenUser(_ context.Context, user mysql.User, model *userResourceModel) error {
	model.Name, model.Host = types.StringValue(user.Name), semantic.NewKeyword(user.Host)
	model.Description = convert.OptionalString(model.Description, user.Comment)
	model.AuthPlugin, model.AuthString = semantic.NewKeyword(user.Plugin), types.StringNull()
	if !mysql.TakesPassword(user.Plugin) {
		model.AuthString = convert.OptionalString(model.AuthString, user.AuthString)
	}
	if user.HasOldPassword && !model.RetainOldPassword.IsNull() {
		model.RetainOldPassword = types.BoolValue(true)
	}
	model.PasswordLifetimeDays = convert.OptionalInt64(model.PasswordLifetimeDays,
		user.PasswordLifetime, mysql.DefaultLifetime)
	if !model.FailedLoginAttempts.IsNull() {
		model.FailedLoginAttempts = types.Int64Value(user.FailedLogins.V)
	}
	if !model.PasswordLockDays.IsNull() {
		model.PasswordLockDays = types.Int64Value(user.LockDays.V)
	}
	model.Locked = types.BoolValue(user.Locked)
	model.TLSOption = semantic.NewKeyword(user.TLS.Kind)
	model.TLSCipher = convert.OptionalString(model.TLSCipher, user.TLS.Cipher)
	model.TLSIssuer = convert.OptionalString(model.TLSIssuer, user.TLS.Issuer)
	model.TLSSubject = convert.OptionalString(model.TLSSubject, user.TLS.Subject)
	model.MaxUserConnections = types.Int64Value(user.Limits.Connections)
	model.MaxConnectionsPerHour = types.Int64Value(user.Limits.ConnectionsPerHour)
	model.MaxQueriesPerHour = types.Int64Value(user.Limits.QueriesPerHour)
	model.MaxUpdatesPerHour = types.Int64Value(user.Limits.UpdatesPerHour)
	model.MaxStatementTime = convert.OptionalDuration(model.MaxStatementTime, user.Limits.StatementTime)
	return nil
}

func importUser(user mysql.User, model *userResourceModel) {
	model.FailedLoginAttempts = convert.OptionalInt64(types.Int64Null(), user.FailedLogins.V, 0)
	model.PasswordLockDays = convert.OptionalInt64(types.Int64Null(), user.LockDays.V, 0)
}

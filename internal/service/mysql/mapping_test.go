package mysql

import (
	"reflect"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/datatier/terraform-provider-datatier/internal/client/mysql"
	"github.com/datatier/terraform-provider-datatier/internal/framework"
	"github.com/datatier/terraform-provider-datatier/internal/framework/convert"
	"github.com/datatier/terraform-provider-datatier/internal/framework/hold"
	"github.com/datatier/terraform-provider-datatier/internal/framework/semantic"
)

func TestDescribeContents(t *testing.T) {
	for contents, want := range map[mysql.DatabaseContents]string{
		{}:                       "",
		{Events: 2}:              "2 events",
		{Tables: 1, Routines: 3}: "1 table or view and 3 routines",
	} {
		if got := describeContents(contents).Held; got != want {
			t.Errorf("%+v: got %q", contents, got)
		}
	}
}

func TestSettingAfter(t *testing.T) {
	const expiry = "binlog_expire_logs_seconds"
	setting := func(name string, value types.String, original *string) *settingResourceModel {
		model := &settingResourceModel{Name: semantic.NewKeyword(name), Value: semantic.Value[settingRule]{StringValue: value}}
		model.Set(settingNotes{Original: original})
		return model
	}
	sixty := types.StringValue("60")
	for name, test := range map[string]struct {
		prior, planned *settingResourceModel
		mariaDB        bool
		want           string
		known          bool
	}{
		"a planned value":       {planned: setting(expiry, sixty, nil), want: "60", known: true},
		"an unknown one":        {planned: setting(expiry, types.StringUnknown(), nil)},
		"a destroy restores":    {prior: setting(expiry, sixty, new("5")), want: "5", known: true},
		"also the empty text":   {prior: setting("init_connect", sixty, new("")), known: true},
		"after an import":       {prior: setting(expiry, sixty, nil), want: "2592000", known: true},
		"MariaDB has no expiry": {prior: setting(expiry, sixty, nil), mariaDB: true},
	} {
		change := framework.Change[settingResourceModel]{Prior: test.prior, Planned: test.planned}
		if _, got, known := settingAfter(&mysql.Server{MariaDB: test.mariaDB}, change); got != test.want || known != test.known {
			t.Errorf("%s: got %q, %t", name, got, known)
		}
	}
}

func TestExpandGrantable(t *testing.T) {
	for name, test := range map[string]struct {
		set  types.Set
		want mysql.Privileges
	}{
		"unset":   {set: types.SetNull(types.StringType)},
		"unknown": {set: types.SetUnknown(types.StringType)},
		"empty":   {set: convert.Set(nil), want: mysql.Privileges{}},
		"one":     {set: convert.Set([]string{"backup_admin"}), want: mysql.Privileges{{Name: "BACKUP_ADMIN"}}},
	} {
		if got, err := expandGrantable(test.set); err != nil || !reflect.DeepEqual(got, test.want) {
			t.Errorf("%s: got %#v, %v", name, got, err)
		}
	}
}

func TestGrantHolds(t *testing.T) {
	holds := func(host string, target mysql.Target) hold.Set {
		model := grantResourceModel{granteeModel: granteeModel{User: types.StringValue("app"), Host: semantic.NewKeyword(host)}}
		flattenTarget(target, &model)
		return grantResource{}.holds(&model)
	}
	for _, test := range []struct {
		a, b mysql.Target
		same bool
	}{
		{mysql.Target{Database: "shop"}, mysql.Target{Pattern: "shop"}, true},
		{mysql.Target{Database: "a_b"}, mysql.Target{Pattern: `a\_b`}, true},
		{mysql.Target{Database: "d", Function: "F"}, mysql.Target{Database: "d", Function: "f"}, true},
		{mysql.Target{Database: "a_b"}, mysql.Target{Pattern: "a_b"}, true},
		{mysql.Target{Database: "a_%"}, mysql.Target{Pattern: "a_%"}, false},
		{mysql.Target{Database: "*"}, mysql.Target{Pattern: "*"}, false},
		{mysql.Target{Database: "d", Function: "f"}, mysql.Target{Database: "d", Procedure: "f"}, false},
	} {
		if same := reflect.DeepEqual(holds("Web", test.a), holds("web", test.b)); same != test.same {
			t.Errorf("%+v and %+v: got %t", test.a, test.b, same)
		}
	}
}

func TestUserOptionsSurviveFlattenAndExpand(t *testing.T) {
	for name, options := range map[string]mysql.UserOptions{
		"the defaults":          mysql.DefaultUserOptions(),
		"a password that lasts": {TLS: mysql.TLSRequirement{Kind: mysql.TLSX509}},
		"all of them": {
			TLS: mysql.TLSRequirement{Kind: mysql.TLSSpecified, Cipher: "c", Issuer: "i", Subject: "s"},
			Limits: mysql.Limits{
				QueriesPerHour: 1, UpdatesPerHour: 2, ConnectionsPerHour: 3, Connections: 4, StatementTime: time.Second,
			},
			Locked: true, PasswordLifetime: 5, Comment: "ours",
		},
	} {
		var model userResourceModel
		err := flattenUser(t.Context(), mysql.User{UserOptions: options}, &model)
		if got := expandUserOptions(&model); err != nil || got != options {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestExpandCredentialChange(t *testing.T) {
	user := func(plugin string, password types.String, retain types.Bool) *userResourceModel {
		return &userResourceModel{AuthPlugin: semantic.NewKeyword(plugin), Password: password, RetainOldPassword: retain}
	}
	first, second := types.StringValue("first"), types.StringValue("second")
	unset, retain := types.BoolNull(), types.BoolValue(true)
	for name, test := range map[string]struct {
		prior, plan *userResourceModel
		want        mysql.Credential
	}{
		"no change": {user("a", first, retain), user("A", first, retain), mysql.Credential{}},
		"a new plugin needs the password": {
			user("a", first, unset), user("b", first, unset), mysql.Credential{Plugin: "b", Password: "first", DiscardOld: true},
		},
		"a rotation": {
			user("a", first, unset), user("a", second, retain),
			mysql.Credential{Plugin: "a", Password: "second", RetainOld: true},
		},
		"a drifted password is not retained": {
			user("a", types.StringUnknown(), retain), user("a", first, retain), mysql.Credential{Plugin: "a", Password: "first"},
		},
		"a rotation ends": {user("a", first, retain), user("a", first, unset), mysql.Credential{DiscardOld: true}},
	} {
		if got, err := expandCredentialChange(test.prior, test.plan); err != nil || got != test.want {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
}

func TestPetojuTarget(t *testing.T) {
	for source, want := range map[[2]string]mysql.Target{
		{"*", "*"}:                 {Database: "*"},
		{`shop\_eu`, "*"}:          {Database: "shop_eu"},
		{"shop_eu", ""}:            {Pattern: "shop_eu"},
		{"`shop_eu`", "orders"}:    {Database: "shop_eu", Table: "orders"},
		{"PROCEDURE shop", "undo"}: {Database: "shop", Procedure: "undo"},
		{"function shop.one", "*"}: {Database: "shop", Function: "one"},
	} {
		if got := (petojuState{Database: source[0], Table: source[1]}).target(); got != want {
			t.Errorf("%q: got %+v", source, got)
		}
	}
}

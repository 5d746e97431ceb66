package main

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/scant-sql/scant"
	"github.com/scant-sql/scant/connector"
	"github.com/scant-sql/scant/internal/config"
	"github.com/scant-sql/scant/internal/guard"
	"github.com/scant-sql/scant/internal/pgwire"
	"github.com/scant-sql/scant/internal/serve"
	"github.com/scant-sql/scant/sources/paimon"
)

// options reads the flags and the config. Even after an error, its sources are the caller's to close.
func (f *serveFlags) options(setup *setup, password string) (options serve.Options, err error) {
	file := setup.config
	options.Engine = scant.Options{Logger: setup.logger, SourceSettings: setup.sourceSettings()}
	options.Settings = setup.setAll
	for _, view := range file.Views {
		options.Views = append(options.Views, scant.View{Name: view.Name, SQL: view.SQL, Dir: file.Dir})
	}
	err = setup.attachAll(func(name string, source connector.Source) error {
		if _, taken := sourceNamed(options.Sources, name); taken {
			return fmt.Errorf("source %q: that name is already attached; choose another", name)
		}
		options.Sources = append(options.Sources, serve.Source{Name: name, Source: source, Options: allowedOptions(file.Serve, name, source)})
		return nil
	})
	if err != nil {
		return options, err
	}
	for key := range file.Serve.PythonOptions {
		name, _, _ := strings.Cut(key, ".")
		if _, ok := sourceNamed(options.Sources, name); !ok {
			return options, file.Place("serve", "python_options", key).Errorf("python_options: no source is attached as %q", name)
		}
	}
	if options.Users, err = readUsers(file, options.Sources, password); err != nil {
		return options, err
	}
	if options.Limits, err = readLimits(file); err != nil {
		return options, err
	}
	options.Certificate, err = f.loadCertificate(file)
	return options, err
}

func sourceNamed(sources []serve.Source, name string) (string, bool) {
	for _, source := range sources {
		if strings.EqualFold(source.Name, name) {
			return source.Name, true
		}
	}
	return "", false
}

// allowedOptions is nil for Paimon, whose options only pick a snapshot. Any other source's may name a file or a host.
func allowedOptions(settings config.Serve, name string, source connector.Source) func(table, option string) bool {
	if _, ok := source.(*paimon.Source); ok {
		return nil
	}
	return func(table, option string) bool {
		for key, options := range settings.PythonOptions {
			isOption := func(allowed string) bool { return strings.EqualFold(allowed, option) }
			if (strings.EqualFold(key, name) || strings.EqualFold(key, name+"."+table)) && slices.ContainsFunc(options, isOption) {
				return true
			}
		}
		return false
	}
}

// readUsers puts scant first, who reads every source unless the config has a user of that name.
func readUsers(file *config.File, sources []serve.Source, password string) (users []serve.User, err error) {
	if _, configured := file.Serve.Users[defaultUser]; !configured {
		user := serve.User{Name: defaultUser}
		for _, source := range sources {
			user.Sources = append(user.Sources, source.Name)
		}
		if user.Password, err = pgwire.NewVerifier(password); err != nil {
			return nil, err
		}
		if user.Folders, err = readFolders(file, file.Serve.Folders); err != nil {
			return nil, file.Place("serve", "folders").Errorf("folders: %w", err)
		}
		users = append(users, user)
	}
	for _, name := range slices.Sorted(maps.Keys(file.Serve.Users)) {
		user, key, err := readUser(file, name, sources)
		if err != nil {
			return nil, file.Place("serve", "users", name, key).Errorf("user %q: %s: %w", name, key, err)
		}
		users = append(users, user)
	}
	return users, nil
}

// readUser returns with an error the key that is at fault.
func readUser(file *config.File, name string, sources []serve.Source) (user serve.User, key string, err error) {
	entry := file.Serve.Users[name]
	user.Name = name
	hash := entry.PasswordHash
	if strings.HasPrefix(hash, "${") {
		if hash, err = config.Expand(hash); err != nil {
			return user, "password_hash", err
		}
	}
	if user.Password, err = pgwire.ParseVerifier(hash); err != nil {
		return user, "password_hash", fmt.Errorf("%w: make one with scant serve hash-password", err)
	}
	for _, wanted := range entry.Sources {
		source, ok := sourceNamed(sources, wanted)
		if !ok {
			return user, "sources", fmt.Errorf("no source is attached as %q", wanted)
		} else if !slices.Contains(user.Sources, source) {
			user.Sources = append(user.Sources, source)
		}
	}
	user.Folders, err = readFolders(file, entry.Folders)
	return user, "folders", err
}

func readFolders(file *config.File, paths []string) (folders []string, err error) {
	for _, path := range paths {
		if path == "" {
			return nil, errors.New("a path is empty")
		}
		folders = append(folders, file.Resolve(path))
	}
	_, err = guard.NewFolders(folders)
	return folders, err
}

func readLimits(file *config.File) (serve.Limits, error) {
	var errs []error
	count := func(key string, given *int, fallback, most int) int {
		if given == nil {
			return fallback
		} else if *given < 1 || *given > most {
			errs = append(errs, file.Place("serve", key).Errorf("%s is a number from 1 to %d", key, most))
		}
		return *given
	}
	duration := func(key, given, fallback string) time.Duration {
		value, err := time.ParseDuration(cmp.Or(given, fallback))
		if err != nil || value <= 0 {
			errs = append(errs, file.Place("serve", key).Errorf("%s is a time above zero with a unit, such as %q", key, fallback))
		}
		return value
	}
	given := file.Serve
	limits := serve.Limits{
		Connections: count("max_connections", given.MaxConnections, 200, 100_000),
		// Each running query holds a thread, and Go allows 10,000.
		Queries:     count("max_queries", given.MaxQueries, 64, 4096),
		MessageSize: count("max_message_size", given.MaxMessageSize, 4<<20, 1<<28),
		Query:       duration("query_timeout", given.QueryTimeout, "10m"),
		Queue:       duration("queue_timeout", given.QueueTimeout, "30s"),
		Idle:        duration("idle_timeout", given.IdleTimeout, "1h"),
		Auth:        duration("auth_timeout", given.AuthTimeout, "10s"),
		Drain:       duration("drain_timeout", given.DrainTimeout, "25s"),
	}
	limits.QueriesPerSource = count("max_queries_per_source", given.MaxQueriesPerSource, max(1, limits.Queries/4), 4096)
	return limits, errors.Join(errs...)
}

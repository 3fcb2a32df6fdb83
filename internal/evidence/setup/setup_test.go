package setup

import (
	"context"
	"fmt"
	"io/fs"
	"strings"
	"testing"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	"guardian/gen"
	"guardian/internal/evidence"
	"guardian/internal/target"
	"guardian/internal/testkit"
)

func TestSetup(t *testing.T) { testkit.Run(t, "Setups") }

func viewOf(files testkit.Files) evidence.View {
	return evidence.View{Files: &evidence.Files{Target: target.Local{}}, Root: testkit.Tree(files)}
}

func read(files testkit.Files, l Launch) gen.Setup {
	setup, _ := Read(context.Background(), viewOf(files), l)
	return setup
}

// inShop is a command that runs in /srv/shop.
func inShop(command string, environment ...string) Launch {
	return Launch{Name: "shop.service", Command: splitWords(command), Environment: environment, Directory: "/srv/shop"}
}

// show writes addresses as "wire host:port" or "wire socket".
func show(addresses []gen.Address) string {
	var all []string
	for _, a := range addresses {
		where := a.Socket
		if where == "" {
			where = fmt.Sprintf("%s:%d", a.Host, a.Port)
		}
		all = append(all, strings.TrimSpace(string(a.Wire)+" "+where))
	}
	return strings.Join(all, ", ")
}

// inEveryEncoding checks the files as they are, and as each editor saves them.
func inEveryEncoding(files testkit.Files, check func(testkit.Files)) {
	check(files)
	for how, save := range testkit.Encodings() {
		By("saving with " + how)
		saved := testkit.Files{}
		for name, text := range files {
			saved[name] = save(text)
		}
		check(saved)
	}
}

var _ = Describe("A workload's engine", func() {
	DescribeTable("goes by the program that is run",
		func(command string, engine gen.Engine) {
			Expect(Engine(Launch{Command: splitWords(command)})).To(Equal(engine))
			Expect(Engine(Launch{Titles: []string{strings.Join(splitWords(command), " ")}})).To(Equal(engine))
		},
		func(command string, _ gen.Engine) string { return command },
		Entry(nil, "nginx: master process /usr/sbin/nginx -g daemon on;", gen.EngineNginx),
		Entry(nil, `sh -c 'nginx -t && exec nginx -g "daemon off;"'`, gen.EngineNginx),
		Entry(nil, "php-fpm: master process (/etc/php/8.2/fpm/php-fpm.conf)", gen.EnginePHPFPM),
		Entry(nil, "docker-php-entrypoint php-fpm8.2 -F", gen.EnginePHPFPM),
		Entry(nil, "redis-server *:6379", gen.EngineRedis),
		Entry(nil, "PM2 v5.3.0: God Daemon (/home/u/.pm2)", gen.EnginePm2),
		Entry(nil, "/usr/bin/python3 /usr/bin/supervisord -n", gen.EngineSupervisor),
		Entry(nil, "/usr/sbin/apachectl start", gen.EngineApache),
		Entry(nil, "setpriv --reuid postgres --regid postgres --clear-groups postgres", gen.EnginePostgres),
		Entry(nil, "tini -- gosu mysql mysqld_safe", gen.EngineMysql),
		Entry(nil, "sh /entrypoint.sh mariadbd", gen.EngineMysql),
		Entry(nil, "gunicorn: master [app]", gen.EngineWeb),
		Entry(nil, "puma 6 (tcp://0.0.0.0:3000)", gen.EngineWeb),
		Entry(nil, "env A=b python3.11 -u -m uvicorn app:app", gen.EngineWeb),
		Entry(nil, "bundle exec rails s", gen.EngineWeb),
		Entry(nil, "httpd -f -p 8080", gen.EngineWeb),
		Entry(nil, "httpd -f /etc/httpd.conf", gen.EngineApache),
		Entry(nil, "backup --user postgres", gen.Engine("")),
		Entry(nil, "sudo -u postgres pg_dump shop", gen.Engine("")),
		Entry(nil, "redis-server *:26379 [sentinel]", gen.Engine("")),
		Entry(nil, "nginx -t", gen.Engine("")),
		Entry(nil, "uwsgi --socket :3031", gen.Engine("")),
		Entry(nil, "python manage.py migrate", gen.Engine("")),
		Entry(nil, "node server.js", gen.Engine("")),
		Entry(nil, "docker run --name postgres postgres", gen.Engine("")),
	)

	DescribeTable("goes by the name only when no other program shows",
		func(name, command string, engine gen.Engine) {
			Expect(Engine(Launch{Name: name, Command: splitWords(command)})).To(Equal(engine))
		},
		func(name, command string, _ gen.Engine) string { return name + " " + command },
		Entry(nil, "postgres:15", "sh /entrypoint.sh", gen.EnginePostgres),
		Entry(nil, "registry:5000/library/redis:7", "docker-entrypoint.sh --appendonly yes", gen.EngineRedis),
		Entry(nil, "postgresql@15-main.service", "", gen.EnginePostgres),
		Entry(nil, "php8.2-fpm.service", "", gen.EnginePHPFPM),
		Entry(nil, "postgresql.service", "/bin/true", gen.Engine("")),
		Entry(nil, "postgres:15", "docker-entrypoint.sh pg_dump shop", gen.Engine("")),
		Entry(nil, "postgres:15", "sh /backup.sh", gen.Engine("")),
		Entry(nil, "prometheuscommunity/postgres-exporter", "", gen.Engine("")),
	)

	It("is the outermost of several", func() {
		titles := []string{"php-fpm: pool www", "nginx: worker process", "/usr/bin/python3 /usr/bin/supervisord"}
		Expect(Engine(Launch{Titles: titles})).To(Equal(gen.EngineSupervisor))
	})
})

var _ = Describe("An application", func() {
	DescribeTable("listens where its command says",
		func(command, want string) {
			Expect(show(read(nil, inShop(command, "P=81", "OPTS=-b :82")).Listens)).To(Equal(want))
		},
		func(command, _ string) string { return command },
		Entry(nil, "worker --timeout 3000 -p 4", ""),
		Entry(nil, "sh -c 'sleep 600'", ""),
		Entry(nil, "psql --host 127.0.0.1 --port 5432", ""),
		Entry(nil, "consumer --host broker --port 5672", ""),
		Entry(nil, "docker run -p 127.0.0.1:8080:80 shop", ""),
		Entry(nil, "gunicorn --timeout 3000 app:app", "http 127.0.0.1:8000"),
		Entry(nil, "gunicorn -b unix:shop.sock --bind=[::1]:90 app:app", "http /srv/shop/shop.sock, http ::1:90"),
		Entry(nil, "gunicorn -b :$MISSING app:app", ""),
		Entry(nil, "gunicorn -b fd://3 app:app", ""),
		Entry(nil, "gunicorn $OPTS app:app", "http :82"),
		Entry(nil, "gunicorn --certfile /a.crt -b :443 app:app", "https :443"),
		Entry(nil, "sh -c 'cd /app && migrate; exec gunicorn -b 0.0.0.0:${P} -b :${Q:-83} app:app'", "http :81, http :83"),
		Entry(nil, "uvicorn app:app --host 0.0.0.0", "http :8000"),
		Entry(nil, "uvicorn app:app --uds /run/a.sock", "http /run/a.sock"),
		Entry(nil, "python3 -m http.server 3000 --bind 127.0.0.1", "http 127.0.0.1:3000"),
		Entry(nil, "python manage.py runserver 0:8001", "http :8001"),
		Entry(nil, "php -S localhost:8080 -t public", "http localhost:8080"),
		Entry(nil, "php artisan serve --port=81", "http 127.0.0.1:81"),
		Entry(nil, "busybox httpd -f -p 127.0.0.1:81", "http 127.0.0.1:81"),
		Entry(nil, "uwsgi --http :81 --socket a.sock", "http :81, other /srv/shop/a.sock"),
		Entry(nil, "java -Dserver.port=8081 -jar a.jar", "http :8081"),
		Entry(nil, "api --listen 127.0.0.1:9000", "127.0.0.1:9000"),
		Entry(nil, "node server.js --port 3001", ":3001"),
	)

	DescribeTable("listens where its variables say",
		func(command, environment, want string) {
			Expect(show(read(nil, inShop(command, strings.Fields(environment)...)).Listens)).To(Equal(want))
		},
		func(command, environment, _ string) string { return environment + " " + command },
		Entry(nil, "api", "PORT=3000 HOST=127.0.0.1 DB_PORT=5432", "127.0.0.1:3000"),
		Entry(nil, "api", "PORT=3000 HOST=shop.example", ":3000"),
		Entry(nil, "api", "LISTEN_FDS=1 LISTEN_PID=400 LISTEN_ADDR=:81", ":81"),
		Entry(nil, "dotnet a.dll", "ASPNETCORE_URLS=http://+:80;https://+:443", "http :80, https :443"),
		Entry(nil, "gunicorn app:app", "GUNICORN_CMD_ARGS=--bind=:81", "http :81"),
		Entry(nil, "gunicorn app:app", "PORT=82", "http :82"),
		Entry(nil, "celery worker", "PORT=82", ""),
	)

	DescribeTable("listens where its files say",
		func(command, name, text, want string) {
			inEveryEncoding(testkit.Files{"srv/shop/" + name: text, "srv/shop/inner.js": "app.listen(4000)\n"}, func(files testkit.Files) {
				Expect(show(read(files, inShop(command, "FROM=4100")).Listens)).To(Equal(want))
			})
		},
		func(_, name, text, _ string) string { return name + ": " + text },
		Entry(nil, "node a.js", ".env", "# ours\nexport PORT=3001\nnot a line!\n", ":3001"),
		Entry(nil, "node a.js", "a.js", `require("http").createServer(f).listen(8000, "127.0.0.1")`, "http 127.0.0.1:8000"),
		Entry(nil, "node a.js", "a.js", "// app.listen(1234)\nconst port = process.env.PORT || 3000;\napp.listen(port, () => {})", ":3000"),
		Entry(nil, "node a.js", "a.js", "app.listen(parseInt(process.env.FROM, 10) || 3000)", ":4100"),
		Entry(nil, "node a.js", "a.js", "const {HOST = \"::1\", PORT = 8000} = process.env;\ns.listen(PORT, HOST, f)", "::1:8000"),
		Entry(nil, "node a.js", "a.js", "app.listen({ port: 3002, host: 'localhost' })", "localhost:3002"),
		Entry(nil, "node a.js", "a.js", "app.listen('/run/a.sock')", "/run/a.sock"),
		Entry(nil, "node a.js", "a.js", "const DB_PORT = 5432; setTimeout(f, 3000); app.listen(process.argv[2])", ""),
		Entry(nil, "python3 a.py", "a.py", "app = Flask(__name__)\napp.run(host='0.0.0.0', port=5000)\n", "http :5000"),
		Entry(nil, "python3 a.py", "a.py", `HTTPServer(("", 8000), Handler).serve_forever()`, "http :8000"),
		Entry(nil, "python3 a.py", "a.py", "s.bind(('127.0.0.1', 9100))\ns.listen(128)\n", "127.0.0.1:9100"),
		Entry(nil, "python3 a.py", "a.py", "connect(host='db', port=5432)\ns.listen(128)\n", ""),
		Entry(nil, "npm start", "package.json", `{"scripts": {"start": "NODE_ENV=production node inner.js"}}`, ":4000"),
		Entry(nil, "npm run web", "package.json", `{"scripts": {"web": "next start -p 3005"}}`, "http :3005"),
		Entry(nil, "./a.sh", "a.sh", "#!/bin/sh\n# it's ours\nP=85\nexec gunicorn \\\n -b :$P app:app\n", "http :85"),
		Entry(nil, "./a.sh", "a.sh", "./a.sh\n", ""),
		Entry(nil, "gunicorn a:a", "gunicorn.conf.py", "workers = 30\nbind = [\"127.0.0.1:81\", 'unix:/a']\n", "http 127.0.0.1:81, http /a"),
		Entry(nil, "gunicorn a:a", "gunicorn.conf.py", "bind = f\"0.0.0.0:{os.getenv('FROM', '8000')}\"\n", "http :4100"),
		Entry(nil, "gunicorn a:a", "gunicorn.conf.py", "bind = address()\n", ""),
		Entry(nil, "puma", "config/puma.rb", "port ENV.fetch(\"PORT\") { 3000 }\n", "http :3000"),
		Entry(nil, "uwsgi a.ini", "a.ini", "[uwsgi]\nname = shop\nsocket = /run/%(name).sock\n", "other /run/shop.sock"),
	)

	It("gives the file and line of an address", func() {
		setup := read(testkit.Files{"srv/shop/a.js": "// one\n\napp.listen(81)\n"}, inShop("node a.js"))
		Expect(setup.Listens).To(Equal([]gen.Address{{Port: 81, Source: "/srv/shop/a.js:3"}}))
	})

	It("has no file read for it if it is unknown", func() {
		setup, texts := Read(context.Background(), evidence.View{}, inShop("/usr/sbin/cron -f"))
		Expect(setup).To(BeZero())
		Expect(texts).To(BeEmpty())
	})

	It("takes a virtual environment named .env for no omission", func() {
		Expect(read(testkit.Files{"srv/shop/.env/bin/python": ""}, inShop("gunicorn a:a")).Omissions).To(BeEmpty())
	})

	DescribeTable("dials a host and a port, and shows nothing else of the value",
		func(environment, want string) {
			Expect(show(read(nil, inShop("api", strings.Split(environment, "|")...)).Dials)).To(Equal(want))
		},
		func(environment, _ string) string { return environment },
		Entry(nil, "DATABASE_URL=postgres://u:p@ss/w#rd@db/shop?sslmode=off", "postgres db:5432"),
		Entry(nil, "DATABASE_URL=postgresql+psycopg2://u@/shop?host=/run/postgresql", "postgres /run/postgresql/.s.PGSQL.5432"),
		Entry(nil, "DATABASE_URL=mysql://user:12?a=b@db/shop", ""),
		Entry(nil, "DATABASE_URL=sqlite:///a.db", ""),
		Entry(nil, "SPRING_DATASOURCE_URL=jdbc:mariadb://db:3307/shop?password=a@b", "mysql db:3307"),
		Entry(nil, "REDIS_URL=redis://:secret@[::1]:6380/0", "redis ::1:6380"),
		Entry(nil, "REDIS_URL=rediss://cache", "other cache:6379"),
		Entry(nil, "API_BASE_URL=http://api:81/v1|APP_URL=https://a.example|NEXTAUTH_URL=http://a|BASE_URL=http://a", "http api:81"),
		Entry(nil, "DB_DSN=password='a host=b' host=db port=5433 dbname=shop", "postgres db:5433"),
		Entry(nil, "DSN=u:p@tcp(db:3306)/shop", "mysql db:3306"),
		Entry(nil, "DB_HOST=db", "db:0"),
		Entry(nil, "DB_HOST=db|DB_CONNECTION=pgsql", "postgres db:5432"),
		Entry(nil, "DB_HOST=db|DB_CONNECTION=sqlite", ""),
		Entry(nil, "PGHOST=db|PGPORT=5433|MEMCACHED_HOST=cache", "memcached cache:11211, postgres db:5433"),
		Entry(nil, "WORDPRESS_DB_HOST=db:3307", "mysql db:3307"),
		Entry(nil, "REDIS_PORT=6380", "redis :6380"),
		Entry(nil, "APP_KEY=k|CACHE_DRIVER=file|REDIS_HOST=127.0.0.1|REDIS_PORT=6379|MEMCACHED_HOST=127.0.0.1", ""),
	)

	It("has the logs, paths and certificate that its command names", func() {
		setup := read(nil, inShop(`sh -c '/opt/api --log-file a.log --error-logfile /dev/stderr --data=/var/lib/api `+
			`--tls-ca-cert /ca.crt --tls-cert /a.crt --tls-key-file=/a.key >> /var/log/api.log 2>&1'`))
		Expect(setup.LogFiles).To(ConsistOf("/srv/shop/a.log", "/var/log/api.log"))
		Expect(setup.DataPaths).To(SatisfyAll(ContainElement("/var/lib/api"), Not(ContainElement("/opt/api"))))
		Expect(setup.Certificates).To(Equal([]gen.KeyPair{{Certificate: "/a.crt", Key: "/a.key"}}))
	})

	It("has the secrets in its .env file", func() {
		view := viewOf(testkit.Files{"srv/shop/.env": "TOKEN='a b'\n"})
		Expect(Secrets(context.Background(), view, inShop("api"))).To(Equal([]string{"TOKEN=a b"}))
	})

	It("has its PHP logs beside its public directory", func() {
		Expect(PHPLogs("/srv/shop/public/")).To(ContainElement("/srv/shop/storage/logs/*.log"))
	})
})

var _ = Describe("A known server", func() {
	It("is a PostgreSQL cluster with includes and ALTER SYSTEM", func() {
		inEveryEncoding(testkit.Files{
			"etc/postgresql/15/main/postgresql.conf": "data_directory = '/data'\t# here\nport = 5432\ninclude_dir = 'conf.d'\n" +
				"logging_collector on\nlog_filename = 'pg-%Y-%m-%d.log'\n",
			"etc/postgresql/15/main/conf.d/a.conf": "port=5433 # moved\ninclude '../postgresql.conf'\n",
			"data/postgresql.auto.conf":            "max_connections = '20'\n",
		}, func(files testkit.Files) {
			setup := read(files, Launch{Name: "postgresql@15-main.service"})
			Expect(show(setup.Listens)).To(Equal("postgres localhost:5433, postgres /var/run/postgresql/.s.PGSQL.5433"))
			Expect(setup.Listens[0].Source).To(Equal("/etc/postgresql/15/main/conf.d/a.conf:1"))
			Expect(setup.MaxConnections).To(BeEquivalentTo(20))
			Expect(setup.LogFiles).To(Equal([]string{"/var/log/postgresql/postgresql-15-main.log", "/data/log/pg-*.log"}))
			Expect(setup.DataPaths).To(Equal([]string{"/data"}))
		})
	})

	It("is PostgreSQL as RHEL starts it, with its directory in a variable", func() {
		launch := inShop("/usr/bin/postmaster -D ${PGDATA}", "PGDATA=/srv/pgsql")
		setup := read(testkit.Files{"srv/pgsql/postgresql.conf": "port = 5444\n"}, launch)
		Expect(show(setup.Listens[:1])).To(Equal("postgres localhost:5444"))
		Expect(setup.DataPaths).To(Equal([]string{"/srv/pgsql"}))
	})

	It("is PostgreSQL in a container, whose flags win", func() {
		setup := read(testkit.Files{"var/lib/postgresql/data/postgresql.conf": "port = 1\n"},
			Launch{Name: "postgres:15", Titles: []string{"postgres: checkpointer", "postgres -c listen_addresses=* -p 5440"}})
		Expect(show(setup.Listens[:1])).To(Equal("postgres :5440"))
		Expect(setup.MaxConnections).To(BeEquivalentTo(100))
	})

	It("is MariaDB with its server groups", func() {
		inEveryEncoding(testkit.Files{
			"etc/mysql/my.cnf":       "[client]\nport = 1\n[client-server]\nsocket = /run/a.sock\n!includedir /etc/mysql/conf.d/\n",
			"etc/mysql/conf.d/a.cnf": "[mariadb-10.11]\nbind-address = 127.0.0.1 # ours\nmax-connections=9\nlog_error=own\n",
		}, func(files testkit.Files) {
			setup := read(files, Launch{Command: []string{"mariadbd", "--datadir=/data"}})
			Expect(show(setup.Listens)).To(Equal("mysql 127.0.0.1:3306, mysql /run/a.sock"))
			Expect(setup.MaxConnections).To(BeEquivalentTo(9))
			Expect(setup.LogFiles).To(Equal([]string{"/data/own.err", "/data/*.err"}))
			Expect(show(read(files, Launch{Command: []string{"mysqld", "--skip-networking"}}).Listens)).To(Equal("mysql /run/a.sock"))
		})
	})

	It("is Redis, whose port 0 is no listener", func() {
		inEveryEncoding(testkit.Files{
			"etc/redis/redis.conf": "port 0\ntls-port 6380\nbind 127.0.0.1 -::1\nunixsocket /run/r.sock\nlogfile \"\"\n",
		},
			func(files testkit.Files) {
				setup := read(files, Launch{Name: "redis-server.service", Titles: []string{"/usr/bin/redis-server 127.0.0.1:6380"}})
				Expect(show(setup.Listens)).To(Equal("other 127.0.0.1:6380, other ::1:6380, redis /run/r.sock"))
				Expect(setup.LogFiles).To(BeEmpty())
			})
		Expect(show(read(nil, Launch{Titles: []string{"redis-server *:7000"}}).Listens)).To(Equal("redis :7000"))
	})

	It("is memcached with Debian's file of flags", func() {
		setup := read(testkit.Files{"etc/memcached.conf": "-d\n# -p 1\n-p 11212\n-l 127.0.0.1\n-c 50\n"}, Launch{Name: "memcached.service"})
		Expect(setup.Listens).To(Equal([]gen.Address{{Host: "127.0.0.1", Port: 11212, Wire: gen.WireMemcached, Source: "/etc/memcached.conf:3"}}))
		Expect(setup.MaxConnections).To(BeEquivalentTo(50))
	})

	It("is PHP-FPM's image, whose pool is spread over files", func() {
		inEveryEncoding(testkit.Files{
			"usr/local/etc/php-fpm.conf":       "[global]\nerror_log = /proc/self/fd/2\ninclude=etc/php-fpm.d/*.conf\n",
			"usr/local/etc/php-fpm.d/www.conf": "[www]\nuser = www-data\nlisten = 127.0.0.1:9000\npm.max_children = 5 ; few\n",
			"usr/local/etc/php-fpm.d/zz.conf":  "[www]\nlisten = 9000\nphp_admin_value[error_log] = /var/log/$pool.log\n",
		}, func(files testkit.Files) {
			setup := read(files, Launch{Name: "php:8.2-fpm"})
			listen := gen.Address{Port: 9000, Wire: gen.WireFastcgi, Source: "/usr/local/etc/php-fpm.d/zz.conf:2"}
			Expect(setup.Pools).To(Equal([]gen.Pool{{Name: "www", Listen: listen, User: "www-data", MaxChildren: 5}}))
			Expect(setup.LogFiles).To(Equal([]string{"/var/log/www.log"}))
		})
	})

	It("has an omission for a config that exists and cannot be read", func() {
		Expect(read(testkit.Files{"etc/mysql/my.cnf/a": ""}, Launch{Name: "mariadb.service"}).Omissions).
			To(Equal([]gen.Omission{{What: "/etc/mysql/my.cnf", Gap: gen.GapNotAFile}}))
	})
})

var _ = Describe("A unit file", func() {
	It("is read with its template, drop-ins and variables", func() {
		inEveryEncoding(testkit.Files{
			"lib/systemd/system/shop@.service": "[Service]\nExecStart=/old\nEnvironment=\"A=1 2\" B=%i\nEnvironmentFile=-/etc/shop\n" +
				"EnvironmentFile=-/absent\nWorkingDirectory=/srv/%i\n",
			"etc/systemd/system/shop@blue.service.d/a.conf": "[Service]\nExecStart=\nExecStart=-/usr/bin/node \\\n# why\n  a.js\n",
			"etc/shop": "C='a$b'\n",
		}, func(files testkit.Files) {
			Expect(ReadUnit(context.Background(), viewOf(files), "shop@blue.service", Owner{})).To(HaveField("Launch", Launch{
				Name: "shop@blue.service", Command: []string{"/usr/bin/node", "a.js"},
				Environment: []string{"A=1 2", "B=blue", "C=a$b"}, Directory: "/srv/blue",
			}))
		})
	})

	It("is missing if it has no file", func() {
		Expect(ReadUnit(context.Background(), viewOf(nil), "a.service", Owner{})).Error().To(MatchError(fs.ErrNotExist))
	})
})

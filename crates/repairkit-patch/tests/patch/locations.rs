use repairkit_patch::{Error, Location, LocationList};

use crate::Project;

fn read(text: &str) -> Result<Vec<String>, Error> {
    let list = LocationList::read(Project::new(&[("list", text)]).path("list"))?;
    let locations = (list.bad_rows.into_iter().next()).map_or(Ok(list.locations), Err)?;
    let show = |it: &Location| format!("{}@{}", it.path.display(), it.line);
    Ok(locations.iter().map(show).collect())
}

#[test]
fn a_list_reads_the_same_however_it_was_saved() {
    for text in [
        "my src/B.java:12\nC:/a,b.js:3",
        "\u{feff}# ranked\r\nmy src/B.java,12,0.9\r\nC:/a,b.js, 3, 1\r\n\r\n",
        "my src/B.java:12:7 0.9\nC:/a,b.js\t3\t0.5\nmy src/B.java:12\n",
    ] {
        assert_eq!(read(text).unwrap(), ["my src/B.java@12", "C:/a,b.js@3"]);
    }
}

#[test]
fn a_bad_list_is_named_with_its_line() {
    let message = read("a.js:1\nb.js\n").unwrap_err().to_string();
    assert!(message.ends_with("list: line 2: expected FILE:LINE, found `b.js`"));
    assert!(matches!(read("\n"), Err(Error::NoLocations(_))));
}

#[test]
fn a_ranking_of_gzoltar_names_files_below_the_source_root() {
    let list = "name;suspiciousness_value\norg.shop$Cart$Item#add(int,int):12;0.7\n";
    let project = Project::new(&[("ochiai.csv", list)]);
    let read = LocationList::read(project.path("ochiai.csv"))
        .unwrap()
        .locations;
    let read: Vec<_> = read
        .iter()
        .map(|it| (it.path.to_str().unwrap(), it.line))
        .collect();
    assert_eq!(read, [("org/shop/Cart.java", 12)]);
}

#[test]
fn headers_quotes_semicolons_and_old_line_ends_are_read() {
    for text in [
        "file,line,score\n\"a, b.js\",\"4\",\"0.9\"\nc.js,5,0.1",
        "File;Line\na, b.js;4;0,9\nc.js;5",
        "a, b.js:4\rc.js:5\r",
    ] {
        assert_eq!(read(text).unwrap(), ["a, b.js@4", "c.js@5"]);
    }
    let classes = "shop.Gate@4\nshop/Gate$1@-@5,1.0\n$Gate#<clinit>():6;1\nshop.Gate#7,0.5";
    let files = [
        "shop/Gate.java@4",
        "shop/Gate.java@5",
        "Gate.java@6",
        "shop/Gate.java@7",
    ];
    assert_eq!(read(classes).unwrap(), files);
}

#[test]
fn columns_are_taken_by_name_and_rows_by_their_rank() {
    for text in [
        "file,rank,line\na.js,1,12\nb.js,2,7\n",
        "Rank;Line No.;File Path\r\n2;7;b.js\r\n;;\r\n1;12;a.js\r\n",
        "\"name\",\"score\",\"path\",\"line\"\n\"f,\ng\",0.1,b.js,7\nh,0.9,a.js,12.0\n",
        "# file\tcolumn\tline\na.js\t3\t12\n# more\nb.js\t4\t7",
        "Results, 2026\n\nfile, rank, line\na.js, 1, 12\nb.js, 2, 7\n",
        "rank,location\n1,a.js:12\n2,b.js:7\n",
        "Datei;Zeile\na.js;12\nb.js;7\n",
    ] {
        assert_eq!(read(text).unwrap(), ["a.js@12", "b.js@7"], "{text}");
    }
}

#[test]
fn a_header_without_a_column_of_lines_is_refused() {
    for header in [
        "file,rank",
        "Datei,Rang,Zeile",
        "file,column",
        "file,No.,Pos.",
    ] {
        let message = read(&format!("{header}\na.js,1,12\n"))
            .unwrap_err()
            .to_string();
        assert!(
            message.contains(header) && message.contains("`line`"),
            "{message}"
        );
    }
    let message = read("file,rank,line\r\na.js,1,12\r\n\r\nb.js,2,\r\n").unwrap_err();
    assert!(message.to_string().contains("line 4"), "{message}");
}
